import pickle
from dataclasses import FrozenInstanceError

import numpy as np
import pytest

from fastbn import Constraints, InputError


def test_fields_become_tuples_and_stay_so():
    constraints = Constraints(
        order=iter([3, "b", (1, 2)]), tiers=[[3], {"b", (1, 2)}], required=[[3, "b"], (3, "b")], allowed=[]
    )
    assert constraints.order == (3, "b", (1, 2))
    assert [set(tier) for tier in constraints.tiers] == [{3}, {"b", (1, 2)}]
    assert (constraints.required, constraints.forbidden, constraints.allowed) == (((3, "b"),), (), ())
    assert {pickle.loads(pickle.dumps(constraints))} == {constraints}
    with pytest.raises(FrozenInstanceError):
        constraints.order = None


def test_sets_and_arrays_are_taken():
    arcs = [("a", name) for name in "bcdefgh"]
    assert Constraints(forbidden=set(arcs)).forbidden == tuple(arcs)
    assert Constraints(order=np.arange(2), required=np.array([[0, 1]])) == Constraints((0, 1), None, [(0, 1)])


@pytest.mark.parametrize(
    "fields",
    [
        {"required": [("A", "B")], "allowed": [], "forbidden": [("B", "A")], "max_parents": 1},
        {"tiers": [["A", "B"], ["C"]], "required": [("B", "A"), ("C", "D")]},
        {"tiers": [["A"], ["C"]], "required": [("C", "free"), ("free", "A")]},
        {"tiers": [["A"], [], ["C"]], "order": ["free", "A", "other", "C"]},
    ],
)
def test_what_only_looks_contradictory(fields):
    assert Constraints(**fields).required == tuple(fields.get("required", ()))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"required": [("A", "B"), ("B", "C"), ("C", "A")]}, "cycle: ('[ABC]' -> ){3}'[ABC]'"),
        ({"required": [("A", "A")]}, "cycle: 'A' -> 'A'"),
        ({"required": [("A", "B")], "forbidden": [("A", "B")]}, "'A' -> 'B' is also forbidden"),
        ({"required": [("A", "B")], "order": ["B", "A"]}, "'A' -> 'B' goes against the order"),
        ({"required": [("A", "B")], "tiers": [["B"], ["A"]]}, "'A' -> 'B' points to an earlier tier"),
        ({"required": [("A", "C"), ("B", "C")], "max_parents": 1}, "'C' has 2 required parents"),
        ({"order": ["B", "X", "A"], "tiers": [["A"], ["B"]]}, "'B' before 'A'"),
        ({"order": ["A", "B", "A"]}, "repeats 'A'"),
        ({"tiers": [["A"], ["B", "A"]]}, "repeat 'A'"),
        ({"order": "AB"}, "order must be a list"),
        ({"order": {"A", "B"}}, "order must be a list"),
        ({"order": [["A"], ["B"]]}, "order must be a list"),
        ({"tiers": ["AB", "CD"]}, "each tier"),
        ({"required": ("AB", "CD")}, "each arc in required"),
        ({"forbidden": [("A", "B", "C")]}, "pair"),
        ({"allowed": 3}, "allowed"),
        ({"max_parents": -1}, "max_parents"),
        ({"max_parents": 1.5}, "max_parents"),
        ({"max_parents": True}, "max_parents"),
        ({"max_parent": 1}, "did you mean 'max_parents'"),
    ],
)
def test_refusals(fields, message):
    with pytest.raises(InputError, match=message) as refusal:
        Constraints(**fields)
    assert "\n" not in str(refusal.value)
