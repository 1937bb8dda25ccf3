"""A family's term, from the cache or from its counts.

The term is f(parents + child) - f(parents), for a statistic f of sets, on the rows that count for the child.
One count gives both sets, and both go to the cache. A mixture is no such difference: its whole term is
stored for the first set, under a key that says which is the child.
"""

from typing import NamedTuple

import numpy as np

from fastbn.kernels.engine.arrays import (
    BATCH,
    CELL,
    CONTEXT,
    FIRST_WORD,
    KEY_HIGH,
    KEY_LOW,
    MASK,
    MAX_BATCH,
    NOBODY,
    PLACE,
    SPARE,
    START,
    STATES,
    STRATUM,
    SUMS,
    TABLES,
    Scratch,
    Table,
)
from fastbn.kernels.engine.cache import ABSENT, recall, remember
from fastbn.kernels.engine.counting import count_batch
from fastbn.kernels.engine.mixture import PRIORS, add_cell, average
from fastbn.kernels.engine.sparse import count_groups, split_groups
from fastbn.kernels.engine.statistics import BDEU, K2, LIKELIHOOD, MIXTURE, Statistic, sum_cells
from fastbn.kernels.jit import at, inlined, signed, subroutine

# Counting this many words of bitmaps is quicker than a look-up in the cache.
CHEAP_WORDS = 2000
MAX_CELLS = 1e300
# Beyond 2^53 a product of states, and with it BDeu's prior, depends on the order of the parents, so it
# cannot be cached. This leaves 16 bits for the states of one more parent.
EXACT_CELLS = 2.0**37


class Stem(NamedTuple):
    """A child and the parents that several families share. CONTEXT lists its mask, if any, and then them."""

    child: int
    states: int
    mask: int
    depth: int  # the length of that list
    strata: float  # the parents' configurations
    margin_key: tuple[int, int]  # of the parents
    joint_key: tuple[int, int]  # of the parents and the child
    cached: bool


@inlined
def _with(key: tuple[int, int], variables: np.ndarray, variable: int) -> tuple[int, int]:
    return key[0] ^ variables[variable, KEY_LOW], key[1] ^ variables[variable, KEY_HIGH]


@inlined
def _salted(key: tuple[int, int], salt: int) -> tuple[int, int]:
    return key[0] ^ salt * 0x3C6EF372FE95, key[1] ^ salt * 0x254FF53A5F1D


@inlined
def _stem(
    table: Table, context: np.ndarray, statistic: Statistic, child: int, parents: np.ndarray, additions: int
) -> Stem:
    variables, kind, key = table.variables, statistic.kind, (statistic.key_low, statistic.key_high)
    states, mask, depth, strata = variables[child, STATES], variables[child, MASK], 0, 1.0
    if mask != NOBODY:
        context[0], depth, key = mask, 1, _with(key, variables, mask)
    context[depth] = child
    for parent in parents:
        depth += 1
        context[depth], key = parent, _with(key, variables, signed(parent))
        strata = min(strata * variables[parent, STATES], MAX_CELLS)
    joint_key = _salted(_with(key, variables, child), child + 1 if kind == MIXTURE else 0)
    margin_key = _salted(key, states - 1 if kind == K2 else 0)
    cheap = additions > 8 and kind in (LIKELIHOOD, K2) and strata * states * table.stride < CHEAP_WORDS
    cached = not cheap and strata * states < EXACT_CELLS
    return Stem(child, states, mask, depth + 1, strata, margin_key, joint_key, cached)


@inlined
def _recalled(variables: np.ndarray, statistic: Statistic, stem: Stem, addition: int) -> int:
    """The term with this addition, or ABSENT."""
    low, high = _with(stem.joint_key, variables, addition)
    joint = recall(statistic.cache, low, high)
    if joint == ABSENT or statistic.kind == MIXTURE:
        return joint
    low, high = _with(stem.margin_key, variables, addition)
    margin = recall(statistic.cache, low, high)
    return ABSENT if margin == ABSENT else joint - margin


@inlined
def _stored(
    variables: np.ndarray, statistic: Statistic, stem: Stem, addition: int, joint: int, margin: int
) -> int:
    """The term with this addition, once its parts are in the cache."""
    if stem.cached:
        low, high = _with(stem.joint_key, variables, addition)
        remember(statistic.cache, low, high, joint)
        if statistic.kind != MIXTURE:
            low, high = _with(stem.margin_key, variables, addition)
            remember(statistic.cache, low, high, margin)
    return joint - margin


@inlined
def _set_value(statistic: Statistic, counts: np.ndarray, cells: float, states: int, rows: int) -> int:
    """The statistic of a table of `cells` cells, each of which sums `states` states of the child."""
    kind, shift = statistic.kind, states - 1 if statistic.kind == K2 else 0
    prior = statistic.parameter / cells if kind == BDEU else statistic.parameter
    return sum_cells(counts, shift, statistic.cells, kind, prior, statistic.scale, rows)


@inlined
def _sum_over_child(counts: np.ndarray, states: int, strata: int) -> None:
    """Leave a dense table's margin in its first cells. The child is its slowest axis."""
    for state in range(1, states):
        for cell in range(strata):
            counts[at(cell)] += counts[at(state * strata + cell)]


@inlined
def _dense_mixture(
    statistic: Statistic, stem: Stem, counts: np.ndarray, strata: int, sums: np.ndarray
) -> int:
    mixture, scale = statistic.mixture, statistic.scale
    sorts = mixture.sorts[mixture.starts[stem.child] :]
    for prior in range(PRIORS):
        sums[prior] = 0
    for stratum in range(strata):
        rows = 0
        for state in range(stem.states):
            count = signed(counts[at(state * strata + stratum)])
            if count > 0:
                add_cell(mixture, sorts[1 + state], count, signed(1), scale, sums)
                rows += count
        if rows > 0:
            add_cell(mixture, sorts[0], rows, signed(-1), scale, sums)
    return average(mixture.log_weights[stem.child], scale, sums)


@subroutine
def _dense_terms(table: Table, scratch: Scratch, statistic: Statistic, stem: Stem, size: int) -> None:
    """Count the batch's tables, and put each term in its place."""
    lists = scratch.lists
    count_batch(table, scratch, scratch.sets[CONTEXT, : stem.depth], size)
    for member in range(size):
        addition = lists[BATCH, member]
        cells = stem.strata * table.variables[addition, STATES]
        # A mask is the slowest axis, so the rows that count come first.
        counts = scratch.counts[lists[START, member] :][: signed(cells) * stem.states]
        if statistic.kind == MIXTURE:
            joint, margin = _dense_mixture(statistic, stem, counts, signed(cells), lists[SUMS]), 0
        else:
            joint = _set_value(statistic, counts, cells * stem.states, signed(1), table.rows)
            _sum_over_child(counts, stem.states, signed(cells))
            margin = _set_value(statistic, counts[: signed(cells)], cells, stem.states, table.rows)
        scratch.terms[lists[PLACE, member]] = _stored(
            table.variables, statistic, stem, addition, joint, margin
        )


@inlined
def _split_by_parents(table: Table, scratch: Scratch, stem: Stem, addition: int) -> int:
    """Group the rows by the mask and the parents, and count each group in CELL. Returns how many."""
    context, group_of, masks = scratch.sets[CONTEXT], scratch.rows[STRATUM], signed(stem.mask != NOBODY)
    context[stem.depth] = addition
    groups = split_groups(table, group_of, 0, context[:1], scratch.counts) if masks else 0
    groups = split_groups(table, group_of, groups, context[masks + 1 : stem.depth + 1], scratch.counts)
    scratch.lists[TABLES, 0] += 1
    count_groups(table, scratch, groups, stem.mask)
    return groups


@inlined
def _split_by_child(table: Table, scratch: Scratch, stem: Stem, groups: int) -> int:
    """Split those groups by the child, and count them again."""
    child = scratch.sets[CONTEXT, signed(stem.mask != NOBODY) :][:1]
    groups = split_groups(table, scratch.rows[STRATUM], groups, child, scratch.counts)
    count_groups(table, scratch, groups, stem.mask)
    return groups


@inlined
def _sparse_mixture(
    table: Table, scratch: Scratch, statistic: Statistic, stem: Stem, rows: np.ndarray
) -> int:
    mixture, scale, sums = statistic.mixture, statistic.scale, scratch.lists[SUMS]
    sorts = mixture.sorts[mixture.starts[stem.child] :]
    for prior in range(PRIORS):
        sums[prior] = 0
    for count in rows:
        add_cell(mixture, sorts[0], signed(count), signed(-1), scale, sums)
    cells = scratch.rows[CELL, : _split_by_child(table, scratch, stem, len(rows))]
    group_of, state_of = scratch.rows[STRATUM], scratch.rows[SPARE]
    for row in range(len(group_of)):
        state_of[at(group_of[row])] = table.codes[stem.child, row]
    for cell in range(len(cells)):
        add_cell(mixture, sorts[1 + state_of[cell]], signed(cells[cell]), signed(1), scale, sums)
    return average(mixture.log_weights[stem.child], scale, sums)


@subroutine
def _sparse_term(table: Table, scratch: Scratch, statistic: Statistic, stem: Stem, addition: int) -> int:
    """The term of a table too large to build."""
    counts = scratch.rows[CELL, : _split_by_parents(table, scratch, stem, addition)]
    if statistic.kind == MIXTURE:
        joint, margin = _sparse_mixture(table, scratch, statistic, stem, counts), 0
    else:
        cells = stem.strata * table.variables[addition, STATES]
        margin = _set_value(statistic, counts, cells, stem.states, table.rows)
        counts = scratch.rows[CELL, : _split_by_child(table, scratch, stem, len(counts))]
        joint = _set_value(statistic, counts, cells * stem.states, signed(1), table.rows)
    return _stored(table.variables, statistic, stem, addition, joint, margin)


@subroutine
def family_terms(
    table: Table,
    scratch: Scratch,
    statistic: Statistic,
    child: int,
    parents: np.ndarray,
    additions: np.ndarray,
) -> None:
    """Put in `scratch.terms` the child's term given the parents and each one of `additions` in turn.

    NOBODY is skipped. Dense tables that the cache lacks are counted in batches.
    """
    variables, lists = table.variables, scratch.lists
    stem = _stem(table, scratch.sets[CONTEXT], statistic, child, parents, len(additions))
    context_cells = stem.strata * stem.states * (1 if stem.mask == NOBODY else 2)
    size = cells = 0
    for place in range(len(additions)):
        addition = signed(additions[place])
        if addition == NOBODY:
            continue
        scratch.terms[place] = _recalled(variables, statistic, stem, addition) if stem.cached else ABSENT
        if scratch.terms[place] != ABSENT:
            continue
        needed = context_cells * variables[addition, STATES]
        if needed > table.most_cells:
            scratch.terms[place] = _sparse_term(table, scratch, statistic, stem, addition)
            continue
        # One variable with no bitmaps would have the whole batch scanned.
        unlike = (variables[addition, FIRST_WORD] < 0) != (variables[lists[BATCH, 0], FIRST_WORD] < 0)
        if size > 0 and (unlike or size == MAX_BATCH or cells + needed > len(scratch.counts)):
            _dense_terms(table, scratch, statistic, stem, size)
            size = cells = 0
        lists[BATCH, size], lists[PLACE, size] = addition, place
        size, cells = size + 1, cells + signed(needed)
    if size > 0:
        _dense_terms(table, scratch, statistic, stem, size)
