"""The names that release 0.1.0's pickles of a bootstrap look for."""

from fastbn.search.strengths.arc_strengths import ArcStrengths as Bootstrap
from fastbn.search.strengths.votes import Limits, Votes

__all__ = ["Bootstrap", "Limits", "Votes"]
