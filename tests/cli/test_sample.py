import csv
from pathlib import Path

import pandas as pd
import pytest

import fastbn


def test_standard_output_holds_the_librarys_sample(shell, asia_text, monkeypatch):
    monkeypatch.setattr("fastbn.cli.table_output._CELLS_AT_ONCE", 1000)
    assert shell.ok("sample asia --rows 2000 --seed 1")[1:] == (asia_text, "")


@pytest.mark.parametrize(
    ("name", "read"), [("s.csv.gz", pd.read_csv), ("s.tsv", pd.read_table), ("s.parquet", pd.read_parquet)]
)
def test_files(shell, asia_text, name, read):
    assert shell.ok(f"sample asia --rows 2000 --seed 1 -o {name}").out == ""
    assert read(name).to_csv(index=False) == asia_text


def test_formulas_stay_text_and_every_label_reads_back(shell):
    formulas = ["=1+1", "@SUM(A1)", "+A1", "-2+3", "-ve"]
    others = ["-1", "-1.5e3", "+2", "-", "<5", "(0, 5]", 'a"b', "x;=1", "高"]
    states = {"=name": formulas, "größe": others}
    tables = {node: [[1 / len(labels)] * len(labels)] for node, labels in states.items()}
    network = fastbn.Network(fastbn.Dag(states), states, tables)
    network.save("odd.json")
    shell.ok("sample odd.json --rows 300 --seed 0 -o odd.csv")

    first, second = zip(*csv.reader(Path("odd.csv").read_text("utf-8").splitlines()), strict=True)
    assert set(first) == {f" {text}" for text in ["=name", *formulas]}
    assert set(second[1:]) == set(others)
    data = fastbn.read_table("odd.csv")
    for node, column in network.sample(300, seed=0).items():
        assert [data.schema.states[node][code] for code in data.codes[data.index(node)]] == list(column)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("asai", "did you mean 'asia'"),
        ("asia --rows -1", "rows must be"),
        ("asia -o rows.xlsx", "use one of .csv"),
    ],
)
def test_mistakes(shell, arguments, words):
    assert words in shell.refusal(f"sample {arguments}")
