"""Making a user's text safe to show."""

import re
import unicodedata

# Control characters, line separators, the overrides of writing direction, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """The text in composed form, with nothing in it that a terminal would obey."""
    return unicodedata.normalize("NFC", _UNSAFE.sub("_", text))


def quoted(text: str) -> str:
    """A user's text as a message cites it."""
    short = text if len(text) <= 80 else f"{text[:50]}...{text[-27:]}"
    return f'"{harmless(short)}"'
