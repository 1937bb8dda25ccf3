import json
from itertools import combinations

import numpy as np
import pytest

import fastbn
from fastbn import Constraints, InputError
from fastbn.cli import main

ASIA = fastbn.load_network("asia").sample(2000, seed=1)


def read(path, columns):
    """The file as MINOBS reads it, word by word: for each child, the score of each set of parents."""
    words, found = iter(path.read_text().split()), {}
    for _ in range(int(next(words))):
        own = found[columns[int(next(words))]] = {}
        for _ in range(int(next(words))):
            value = float(next(words))
            own[frozenset(columns[int(next(words))] for _ in range(int(next(words))))] = value
    assert next(words, None) is None
    return found


def undominated(data, child, sets, score):
    values = dict(
        zip(sets, fastbn.family_scores(data, [(child, list(own)) for own in sets], score), strict=True)
    )
    return {
        own: value
        for own, value in values.items()
        if all(value > values.get(frozenset(less), -np.inf) + 1e-8 for less in subsets(own, len(own) - 1))
    }


def subsets(names, most):
    return [frozenset(own) for size in range(most + 1) for own in combinations(names, size)]


@pytest.mark.parametrize("score", ["bic", "k2", fastbn.BDeu(10)])
def test_the_sets_are_those_that_beat_their_subsets(tmp_path, score):
    data = fastbn.Dataset(ASIA)
    columns = fastbn.save_local_scores(data, tmp_path / "asia.jkl", score)
    found = read(tmp_path / "asia.jkl", columns)
    assert list(found) == list(columns) == list(ASIA.columns)
    for child, own in found.items():
        assert own == pytest.approx(undominated(data, child, subsets(set(columns) - {child}, 7), score))
        assert list(own.values()) == sorted(own.values(), reverse=True)


def test_more_columns_than_a_word_has_bits_with_constraints(tmp_path):
    network = fastbn.random_network(70, seed=2)
    data = fastbn.Dataset(network.sample(1000, seed=0))
    first, second, child = data.names[0], data.names[-2], data.names[-1]
    constraints = Constraints(max_parents=2, required=[(first, second)], forbidden=[(second, child)])
    columns = fastbn.save_local_scores(data, tmp_path / "wide.jkl", constraints=constraints)
    found = read(tmp_path / "wide.jkl", columns)
    assert all(first in own for own in found[second])
    busiest = max(set(columns) - {first, second, child}, key=lambda node: len(found[node]))
    for node, barred in ((child, {child, second}), (busiest, {busiest})):
        assert found[node] == pytest.approx(undominated(data, node, subsets(set(columns) - barred, 2), "bic"))
    with pytest.raises(InputError, match="max_parents"):
        fastbn.save_local_scores(data, tmp_path / "wide.jkl", "k2")
    assert read(tmp_path / "wide.jkl", columns) == found


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    ASIA.to_csv("asia.csv", index=False)
    command = ["local-scores", "asia.csv", "--max-parents=1", "--score=k2", "--json", "-o"]
    assert main([*command, "a.jkl"]) == 0
    assert json.loads(capsys.readouterr().out) == {"columns": list(ASIA.columns)}
    fastbn.save_local_scores("asia.csv", "b.jkl", "k2", constraints=Constraints(max_parents=1))
    assert (tmp_path / "a.jkl").read_text() == (tmp_path / "b.jkl").read_text()
    assert main([*command, "asia.csv"]) == 1
    assert "also an input" in capsys.readouterr().err
