import inspect

import pytest

import fastbn

PUBLIC = [getattr(fastbn, name) for name in fastbn.__all__]
METHODS = [
    value for kind in (fastbn.Network, fastbn.Dag) for name, value in vars(kind).items() if name[0] != "_"
]
WITH_OPTIONS = [
    function
    for function in filter(inspect.isfunction, [*PUBLIC, *METHODS])
    if any(option.default is not option.empty for option in inspect.signature(function).parameters.values())
]


@pytest.mark.parametrize("function", WITH_OPTIONS, ids=lambda function: function.__name__)
def test_a_misspelt_option_gets_the_nearest_one(function):
    options = inspect.signature(function).parameters.values()
    name = [option.name for option in options if option.default is not option.empty][-1]
    with pytest.raises(fastbn.InputError, match=f"did you mean '{name}'"):
        function(None, **{name + "s": 1})
