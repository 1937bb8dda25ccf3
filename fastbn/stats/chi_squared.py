"""The upper tail of the chi-squared distribution. With no degrees of freedom, p is 1."""

from typing import Any

import numpy as np
from scipy.special import chdtrc, gammaln

# Under this, the logarithm of p is found without p.
LEAST_P = 1e-280
FRACTION_DEPTH = 12


def p_values(statistics: Any, degrees: Any) -> Any:
    """The chance of a statistic at least as large under independence. Takes numbers or arrays."""
    return chdtrc(degrees + (degrees == 0), statistics * (degrees > 0))


def log_p_values(statistics: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """Its natural logarithm, which stays finite where p itself is rounded to 0."""
    p = p_values(statistics, degrees)
    logs, tail = np.log(np.maximum(p, LEAST_P)), p < LEAST_P
    if tail.any():
        # Legendre's continued fraction for the incomplete gamma function, which converges at once out here.
        x, a = statistics[tail] / 2, degrees[tail] / 2
        fraction = x - a + 2 * FRACTION_DEPTH + 1
        for k in range(FRACTION_DEPTH, 0, -1):
            fraction = x - a + 2 * k - 1 - k * (k - a) / fraction
        logs[tail] = a * np.log(x) - x - gammaln(a) - np.log(fraction)
    return logs
