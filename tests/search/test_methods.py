import pickle
from math import inf, nan

import pytest

from fastbn import InputError
from fastbn.search.methods import make_method

BAD = {
    "order-search": {"effort": [0, nan], "score": ["big"]},
    "benedict-dsep": {"alpha": [0, 1, "0.1"], "df": ["some"], "separator": ["min"], "prune": ["no"]},
    "benedict-step": {"stop": ["never"], "gain_threshold": [2, 0.1], "pair_weights": [3, [("A", "B")]]},
    "annealing": {
        "beta_growth": [1, 0.5, 1 + 1e-12, nan],
        "beta_start": [0, -1, 1e9],
        "beta_max": [0, inf],
        "entropy_threshold": [0, 0.7],
        "samples": [0, 2.5],
        "tabu_length": [-1],
        "proposals": [0],
        "failures": [0],
        "candidates": [0, 64],
        "update": ["meanfield"],
        "measure": ["chi"],
        "filter_alpha": [0, 2],
        "filter_information": [-1],
        "explore": [-0.1, 1.1],
        "passes": [0],
    },
    "k2": {"score": [None, 3]},
    "hill-climb": {"restarts": [-1], "perturbation": [0], "max_steps": [-1], "start": [3, [("A",)]]},
    "tabu": {"tabu_length": [0], "patience": [0], "restarts": [0.5]},
    "exact": {"memory_gb": [0]},
    "pc": {"alpha": [0], "df": ["none"], "max_conditions": [-1], "orientation": ["most"], "alfa": [0.1]},
    "ges": {"turning": ["no"]},
    "mmhc": {"alpha": [1], "df": ["none"], "max_conditions": [-1]},
}


@pytest.mark.parametrize(("name", "setting"), [(name, setting) for name in BAD for setting in BAD[name]])
def test_a_setting_out_of_range_is_refused_by_name(name, setting):
    for value in BAD[name][setting]:
        with pytest.raises(InputError, match=setting):
            make_method(name, **{setting: value})


@pytest.mark.parametrize("weights", [{("A", "B"): -1}, {("A", "B"): nan}, {("A", "B"): 1, ("B", "A"): 2}])
def test_a_bad_pair_weight_names_its_pair(weights):
    with pytest.raises(InputError, match=r"pair '[AB]', '[AB]'"):
        make_method("benedict-step", pair_weights=weights)


def test_settings_are_hashable_and_picklable(method):
    assert {pickle.loads(pickle.dumps(method))} == {method}
