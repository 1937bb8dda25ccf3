"""The figures that the papers print, each from one sample."""

from typing import NamedTuple


class BenedictRow(NamedTuple):
    """A row of Acid and de Campos (2001), Tables 2-7. The time is in minutes and seconds."""

    time: str
    g: float | None
    kullback: float
    hamming: int
    n_arcs: int

    @property
    def seconds(self):
        minutes, seconds = map(int, self.time.split(":"))
        return 60 * minutes + seconds


class AnnealingRow(NamedTuple):
    """A column of Hassan, Atiya and Talkhan, Tables 1-4. Scores are printed to five digits."""

    k2: float
    bic: float
    kullback: float
    added: int = 0
    missing: int = 0


# By algorithm, variant and rows.
BENEDICT = {
    ("dsep", "thresholds", 3000): BenedictRow("20:58", 1.3754, 8.2329, 17, 31),
    ("dsep", "tests", 3000): BenedictRow("7:10", 0.6995, 9.2213, 10, 50),
    ("dsep", "parents", 3000): BenedictRow("27:16", None, 8.7720, 6, 42),
    ("dsep", "default", 500): BenedictRow("2:22", 2.7586, 8.9759, 11, 43),
    ("dsep", "default", 1000): BenedictRow("3:49", 2.4367, 9.0927, 9, 45),
    ("dsep", "default", 2000): BenedictRow("5:06", 0.9605, 9.1345, 5, 45),
    ("dsep", "default", 3000): BenedictRow("7:12", 0.6818, 9.2036, 4, 44),
    ("step", "thresholds", 3000): BenedictRow("14:58", 4.6205, 6.2994, 27, 31),
    ("step", "tests", 3000): BenedictRow("5:04", 0.6954, 9.2143, 8, 48),
    ("step", "parents", 3000): BenedictRow("22:40", None, 9.1961, 7, 43),
    ("step", "default", 500): BenedictRow("0:36", 3.2907, 8.8019, 13, 43),
    ("step", "default", 1000): BenedictRow("1:54", 2.4367, 9.0927, 9, 45),
    ("step", "default", 2000): BenedictRow("3:28", 0.9599, 9.1351, 7, 45),
    ("step", "default", 3000): BenedictRow("5:20", 0.6923, 9.2077, 5, 45),
}

TRUE_GRAPHS = {
    "asia": AnnealingRow(-2345.6, -2358.1, 0.6976),
    "insurance": AnnealingRow(-142_000, -143_890, 7.1826),
    "alarm": AnnealingRow(-94_492, -95_294, 11.6028),
}

# By network, method and rows.
ANNEALING = {
    ("asia", "k2", 250): AnnealingRow(-2348.0, -2360.5, 0.6984, 2, 1),
    ("asia", "random", 250): AnnealingRow(-2346.6, -2360.9, 0.8268, 1, 1),
    ("asia", "k2", 500): AnnealingRow(-2346.3, -2357.2, 0.6975, 1, 1),
    ("asia", "random", 500): AnnealingRow(-2344.7, -2354.5, 0.6975, 0, 1),
    ("asia", "k2", 750): AnnealingRow(-2344.7, -2354.5, 0.6975, 0, 1),
    ("asia", "random", 750): AnnealingRow(-2344.7, -2354.5, 0.6975, 0, 1),
    ("asia", "k2", 1000): AnnealingRow(-2344.7, -2354.5, 0.6975, 0, 1),
    ("asia", "random", 1000): AnnealingRow(-2344.7, -2354.5, 0.6975, 0, 1),
    ("insurance", "k2", 2500): AnnealingRow(-146_940, -149_100, 7.2181, 10, 13),
    ("insurance", "random", 2500): AnnealingRow(-146_470, -148_790, 7.2134, 8, 12),
    ("insurance", "k2", 5000): AnnealingRow(-146_950, -148_830, 7.2170, 8, 14),
    ("insurance", "random", 5000): AnnealingRow(-146_950, -148_830, 7.2170, 8, 14),
    ("insurance", "k2", 7500): AnnealingRow(-146_930, -149_100, 7.2181, 10, 13),
    ("insurance", "random", 7500): AnnealingRow(-146_880, -149_040, 7.2085, 8, 13),
    ("insurance", "k2", 10_000): AnnealingRow(-146_610, -148_930, 7.2227, 10, 12),
    ("insurance", "random", 10_000): AnnealingRow(-146_740, -148_830, 7.2267, 10, 12),
    ("alarm", "k2", 2500): AnnealingRow(-94_706, -95_724, 11.5667, 13, 2),
    ("alarm", "random", 2500): AnnealingRow(-94_725, -95_733, 11.5699, 12, 2),
    ("alarm", "k2", 5000): AnnealingRow(-94_738, -95_790, 11.5820, 14, 2),
    ("alarm", "random", 5000): AnnealingRow(-94_738, -95_790, 11.5820, 14, 2),
    ("alarm", "k2", 7500): AnnealingRow(-94_749, -95_847, 11.5716, 13, 2),
    ("alarm", "random", 7500): AnnealingRow(-94_739, -95_792, 11.5819, 13, 2),
    ("alarm", "k2", 10_000): AnnealingRow(-94_775, -95_899, 11.5874, 12, 2),
    ("alarm", "random", 10_000): AnnealingRow(-94_791, -95_915, 11.5874, 12, 2),
}
