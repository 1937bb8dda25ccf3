"""The scored families that chains draw from. A family is a mask over its child's candidate parents."""

from typing import NamedTuple

import numpy as np

from fastbn.kernels.jit import kernel


class FamilyLists(NamedTuple):
    """A list for each child, end to end, by falling score."""

    candidates: np.ndarray  # a row for each child
    starts: np.ndarray
    masks: np.ndarray
    scores: np.ndarray


@kernel
def leads_over_subsets(lists: FamilyLists, children: np.ndarray, leads: np.ndarray) -> None:
    """For each of the children's families, its score less that of its best listed subset, or 0 if more."""
    masks, scores = lists.masks, lists.scores
    for child in children:
        for entry in range(lists.starts[child], lists.starts[child + 1]):
            subset = lists.starts[child]
            while masks[subset] & ~masks[entry] != 0:
                subset += 1
            leads[entry] = scores[entry] - scores[subset]
