"""The classifier on raw public tables, beside scikit-learn's, and the choice of its defaults."""

import warnings

import numpy as np
import pandas as pd

import fastbn
from benchmarks.report.markdown import figure, marked, table
from benchmarks.suite.support.timing import best_time

TABLES = {
    "Adult": ("adult.data", "Salary"),
    "Titanic": ("titanic.csv", "Survived"),
    "House votes": ("house-votes-84.data", "Class"),
}
LEAST_AUC = {"Adult": 0.915}
# The default, and what changing one thing does.
CHOICES = {
    "The default": {},
    '`method="naive-bayes"`': {"method": "naive-bayes"},
    '`method="hill-climb"`': {"method": "hill-climb"},
    '`binning="quantile"`': {"binning": "quantile"},
    '`prior="bdeu"`': {"prior": "bdeu"},
}


def measure(bench):
    bench.needs("sklearn")
    from sklearn.ensemble import HistGradientBoostingClassifier
    from threadpoolctl import threadpool_limits

    warnings.simplefilter("ignore")
    folds, problems = bench.sized(10, 2), dict(_problems(bench))
    ours = {
        label: {
            name: _scores(fastbn.Classifier(**own, threads=1), *problems[name], folds) for name in problems
        }
        for label, own in CHOICES.items()
    }
    rows = [
        [label, *(f"{auc:.3f} / {loss:.3f}" for auc, loss in own.values())] for label, own in ours.items()
    ]
    yield "classifier-choices", table(["AUC / log loss", *problems], rows)

    rows = []
    for name, (X, y) in problems.items():
        gaussian, categorical = (_scores(rival, X, y, folds)[0] for rival in _naive_bayes(X))
        auc, least = ours["The default"][name][0], LEAST_AUC.get(name)
        met = auc >= least if least else auc > max(gaussian, categorical)
        target = f"at least {least}" if least else "above both"
        rows.append([name, marked(f"{auc:.3f}", met), f"{gaussian:.3f}", f"{categorical:.3f}", target])
    yield (
        "classifier-auc",
        table(["Ten-fold AUC", "Classifier", "GaussianNB", "CategoricalNB", "Target"], rows),
    )

    X, y = next(iter(problems.values()))
    typed = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    boosting = HistGradientBoostingClassifier(max_iter=bench.sized(100, 2), random_state=0)
    with threadpool_limits(1):
        enough = bench.sized(2, 0)
        theirs = best_time(lambda: boosting.fit(typed, y), enough).seconds
        own = best_time(lambda: fastbn.Classifier(threads=1).fit(X, y), enough).seconds
    yield "classifier-time", marked(f"{figure(own)} s against {figure(theirs)} s", own < theirs)

    shuffled = X.assign(y=np.random.default_rng(0).permutation(y))
    auc = fastbn.cross_validate(shuffled, "tan", folds, "y")["auc"].mean()
    yield "shuffled-auc", marked(f"{auc:.3f}", abs(auc - 0.5) < 0.02)


def _problems(bench):
    if bench.small:
        frame = bench.network("asia").sample(200, seed=0)
        yield "Asia", (frame.drop(columns="dysp"), frame["dysp"])
        return
    for name, (file, target) in TABLES.items():
        frame = pd.read_csv(bench.file(f"tables/{file}"), skipinitialspace=True)
        yield name, (frame.drop(columns=target), frame[target])


def _scores(estimator, X, y, folds):
    from sklearn.model_selection import StratifiedKFold, cross_validate

    split = StratifiedKFold(folds, shuffle=True, random_state=0)
    found = cross_validate(
        estimator, X, y, cv=split, scoring=["roc_auc", "neg_log_loss"], error_score="raise"
    )
    return found["test_roc_auc"].mean(), -found["test_neg_log_loss"].mean()


def _naive_bayes(X):
    """scikit-learn's two, with the preparation that they need, and without the columns of names."""
    from sklearn import compose, impute, naive_bayes, preprocessing
    from sklearn.pipeline import make_pipeline

    used = X[list(fastbn.Dataset(X).columns)]
    measured = [name for name in used.select_dtypes("number") if used[name].nunique() > 20]
    others = [name for name in used if name not in measured]
    median = impute.SimpleImputer(strategy="median")
    one_hot = preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    numbered = make_pipeline(
        preprocessing.OrdinalEncoder(
            handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-1
        ),
        preprocessing.FunctionTransformer(lambda codes: codes + 1),
    )
    quartiles = make_pipeline(median, preprocessing.KBinsDiscretizer(4, encode="ordinal"))
    numbers = list(used.select_dtypes("number"))
    words = [name for name in used if name not in numbers]
    return (
        make_pipeline(
            compose.make_column_transformer((median, numbers), (one_hot, words)), naive_bayes.GaussianNB()
        ),
        make_pipeline(
            compose.make_column_transformer((quartiles, measured), (numbered, others)),
            naive_bayes.CategoricalNB(),
        ),
    )
