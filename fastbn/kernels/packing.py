"""Rows as single words, so that equal rows can be found by sorting."""

import numpy as np

from fastbn.kernels.jit import kernel

CHUNK = 2048


@kernel
def pack_rows(codes: np.ndarray, shifts: np.ndarray, packed: np.ndarray) -> None:
    """OR each variable's codes into `packed`, starting at its bit in `shifts`."""
    for first in range(0, len(packed), CHUNK):
        words = packed[first : first + CHUNK]
        for variable in range(len(codes)):
            column, shift = codes[variable, first:], shifts[variable]
            for row in range(len(words)):
                words[row] |= np.uint64(column[row]) << shift


@kernel
def unpack_rows(packed: np.ndarray, shifts: np.ndarray, codes: np.ndarray) -> None:
    """The reverse of `pack_rows`; `shifts` has one more entry, where the last variable ends."""
    for first in range(0, len(packed), CHUNK):
        words = packed[first : first + CHUNK]
        for variable in range(len(codes)):
            column, shift = codes[variable, first:], shifts[variable]
            mask = (np.uint64(1) << (shifts[variable + 1] - shift)) - np.uint64(1)
            for row in range(len(words)):
                column[row] = (words[row] >> shift) & mask
