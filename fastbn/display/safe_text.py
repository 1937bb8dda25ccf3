"""Users' names as text that is safe to show."""

import re

# Controls, line breaks, lone surrogates, overrides of the writing direction, and what XML forbids.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def plain(value: object) -> str:
    """A value as one line of text, with whatever a terminal or a viewer would act on spelled out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(value))


def shortened(value: object, most: int) -> str:
    """`plain` text of at most `most` characters. It keeps both ends, where similar names differ."""
    text = plain(value)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[most // 2 + 1 - most :]}"
