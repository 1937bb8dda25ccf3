"""The Bayes score beside BIC: errors against true graphs, arcs in noise, held-out rows, and time."""

import warnings
from statistics import mean

import numpy as np
import pandas as pd

import fastbn
from benchmarks.peers.cases import CASES, Case
from benchmarks.report.markdown import marked, table
from benchmarks.suite.support.learners import OURS
from benchmarks.suite.support.problems import Problem, sampled

# A network, its rows, the samples, and the most errors wanted.
TARGETS = [
    ("link", 5000, 1, 480),
    ("andes", 5000, 1, 40),
    ("hailfinder", 10_000, 10, 28),
    ("hailfinder", 1000, 10, 33),
    ("insurance", 10_000, 10, 8),
    ("insurance", 1000, 10, 19),
    ("alarm", 10_000, 10, 1.5),
    ("alarm", 1000, 10, 4),
]
SCORES, PRIORS = ("bic", "bayes"), ("bdeu", "bayes")
SPLIT_TABLES = {"mushroom": "agaricus-lepiota.data", "nursery": "nursery.data"}


def measure(bench):
    targets = bench.sized(TARGETS, [("asia", 200, 1, 8)])
    rows = bench.map(errors, [(bench, *target) for target in targets])[::-1]
    rows += bench.map(errors, [(bench, *target, True) for target in targets if target[0] == "hailfinder"])[
        ::-1
    ]
    yield "bayes-errors", table(["Network", "Rows", "Samples", "BIC", "Bayes", "Target"], rows)

    rows = [
        annealing(bench, *target)
        for target in bench.sized([("alarm", 2.2), ("insurance", 10)], [("asia", 8)])
    ]
    yield "bayes-annealing", table(["Network", "Added", "Missed", "Both", "Target"], rows)

    sizes = bench.sized((200, 1000, 10_000), (200,))
    rows = [[kind, *(noise(bench, kind, rows) for rows in sizes)] for kind in ("Uniform", "Skewed")]
    yield "bayes-noise", table(["Columns", *(f"{rows:,} rows" for rows in sizes)], rows)

    cases = bench.sized(["alarm", "insurance", "hailfinder", "andes", "pigs", "link"], ["alarm"])
    yield "bayes-time", table([CASES[case].label for case in cases], [[time(bench, case) for case in cases]])

    names = bench.sized(["accidents", "plants", "nltcs", *SPLIT_TABLES], ["nltcs"])
    heads = ["Table", *(f'{score}, `"{prior}"`' for prior in PRIORS for score in ("BIC", "Bayes"))]
    yield "bayes-held-out", table(heads, bench.map(held_out, [(bench, name) for name in names]))


def learned(frame, score):
    return fastbn.learn(frame, fastbn.OrderSearch(score), threads=1)


def errors(bench, name, rows, samples, most, own_names=False):
    network, seeds = bench.network(name), range(1, samples + 1)
    if own_names:
        problems = [Problem(network.sample(rows, seed=seed), network.dag) for seed in seeds]
    else:
        problems = [Case(name, name, rows).load(bench, seed) for seed in seeds]
    bic, bayes = (
        mean(fastbn.compare(learned(each.frame, score), each.truth).cpdag_shd for each in problems)
        for score in SCORES
    )
    label = name.title() + ", with its own names" * own_names
    return label, f"{rows:,}", samples, f"{bic:.1f}", marked(f"{bayes:.1f}", bayes <= most), most


def annealing(bench, name, most):
    found = []
    for seed in range(1, bench.sized(10, 1) + 1):
        frame, truth, _ = sampled(name, 2500, seed)
        order = fastbn.Constraints(order=truth.topological_order())
        result = fastbn.learn(frame, fastbn.DeterministicAnnealing(score="bayes"), constraints=order)
        found.append(fastbn.compare(result, truth))
    added, missed = mean(len(each.added) for each in found), mean(len(each.missing) for each in found)
    both = marked(f"{added + missed:.1f}", added + missed <= most)
    return name.title(), f"{added:.1f}", f"{missed:.1f}", both, most


def noise(bench, kind, rows):
    arcs = []
    for seed in range(bench.sized(10, 1)):
        random = np.random.default_rng(seed)
        states = random.integers(2, 5, 25)
        shares = [random.dirichlet(np.ones(r)) if kind == "Skewed" else None for r in states]
        columns = [random.choice(r, rows, p=p) for r, p in zip(states, shares, strict=True)]
        arcs.append(len(learned(np.column_stack(columns), "bayes").dag.arcs))
    return marked(f"{mean(arcs):.1f}", mean(arcs) <= 1)


def time(bench, case):
    problem = CASES[case].load(bench)
    bic, bayes = (OURS[name].timed(problem).seconds for name in ("order-search", "order-search-bayes"))
    return marked(f"{bayes / bic:.2f}", bayes <= 2 * bic)


def held_out(bench, name):
    if name in SPLIT_TABLES:
        frame = pd.read_csv(bench.file(f"tables/{SPLIT_TABLES[name]}"), header=None, dtype="category")
        test = frame.sample(frac=0.25, random_state=1)
        train = frame.drop(test.index)
    else:
        train, _, test = CASES[name].load(bench)
    test = train if test is None else test
    cells = []
    with warnings.catch_warnings(action="ignore", category=fastbn.DataWarning):
        results = [learned(train, score) for score in SCORES]
        for prior in PRIORS:
            bic, bayes = (
                fastbn.fit(each, train, prior=prior).log_likelihood(test).mean() for each in results
            )
            cells += [f"{bic:.3f}", marked(f"{bayes:.3f}", bayes >= bic)]
    return name, *cells
