"""Batches of G-squared tests, by column number."""

from functools import lru_cache

import numpy as np
from scipy.special import chdtrc, chdtri

from fastbn.data.dataset import Dataset
from fastbn.errors import check_choice
from fastbn.kernels.engine.information import adjusted_degrees, dependences
from fastbn.workers import Workers


def default_alpha(columns: int) -> float:
    """A level at which large graphs expect no more false arcs than one of 40 nodes does at 0.01."""
    return 0.01 * min(1.0, 40 / columns) ** 2


@lru_cache(32)
def _critical_values(alpha: float) -> np.ndarray:
    """The statistic under which a test finds independence, by degrees of freedom: quicker than p-values."""
    return np.append(np.inf, chdtri(np.arange(1, 1024), alpha))


class Tester:
    """Tests of x and y given a set. Each is a row of contiguous arrays of variables, the sets padded."""

    def __init__(self, data: Dataset, df: str, workers: Workers) -> None:
        check_choice("df", df, ("full", "adjusted"))
        self.engine, self.workers, self._adjusted = data.engine, workers, df == "adjusted"
        self.statistic = self.engine.statistic()
        # One nat of mutual information, in the fixed point of `dependences`.
        self.nat = self.statistic.scale * data.n_rows
        self.states, self._free = np.append(data.n_states, 1.0), data.n_states - 1.0

    def dependences(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> np.ndarray:
        """Conditional mutual information, in units of 1 / `nat`."""
        engine, values = self.engine, np.empty(len(xs), np.int64)

        def job(some: slice) -> None:
            dependences(
                engine.table, engine.scratch, self.statistic, xs[some], ys[some], given[some], values[some]
            )

        self.workers.run("dependences", len(xs), job)
        return values

    def degrees(self, xs: np.ndarray, ys: np.ndarray, given: np.ndarray) -> np.ndarray:
        """Degrees of freedom, as floats since the full ones can pass any integer."""
        if not self._adjusted:
            return self._free.take(xs) * self._free.take(ys) * self.states.take(given).prod(axis=1)
        engine, degrees = self.engine, np.empty(len(xs))

        def job(some: slice) -> None:
            adjusted_degrees(engine.table, engine.scratch, xs[some], ys[some], given[some], degrees[some])

        self.workers.run("degrees", len(xs), job)
        return degrees

    def g_squared(self, values: np.ndarray) -> np.ndarray:
        """The test statistic of these dependences. What is only rounding becomes 0."""
        return np.where(values > 1e-15 * self.nat, values * (2 / self.statistic.scale), 0.0)

    def p_values(self, values: np.ndarray, degrees: np.ndarray) -> np.ndarray:
        """The chance of a statistic at least as large under independence."""
        return np.where(degrees > 0, chdtrc(np.maximum(degrees, 1), self.g_squared(values)), 1.0)

    def critical_dependences(self, alpha: float) -> np.ndarray:
        """By full degrees of freedom, the dependence under which a test passes; empty if `df` is adjusted."""
        return np.empty(0) if self._adjusted else _critical_values(alpha) * (self.statistic.scale / 2)

    def independent(
        self,
        xs: np.ndarray,
        ys: np.ndarray,
        given: np.ndarray,
        alpha: float,
        values: np.ndarray | None = None,
    ) -> np.ndarray:
        """Which tests find independence at level alpha. `values` are their dependences, if known."""
        values = self.dependences(xs, ys, given) if values is None else values
        degrees, critical = self.degrees(xs, ys, given), _critical_values(alpha)
        if degrees.max(initial=0) < len(critical):
            return values * (2 / self.statistic.scale) < critical[degrees.astype(np.int64)]
        return self.p_values(values, degrees) > alpha
