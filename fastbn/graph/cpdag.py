"""Where pickles from release 0.1.0 look `Cpdag` up."""

from fastbn.graph.dag import Cpdag as Cpdag
