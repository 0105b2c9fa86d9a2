"""Bytes, as editors save them, to the plain text that the tokeniser reads."""

from __future__ import annotations

import json
import unicodedata

from rulelang import limits
from rulelang.errors import Source, Span, fault


def decode(name: str, data: bytes) -> Source:
    """Read UTF-8, UTF-16 or UTF-32. Any other encoding would be a guess, so it is refused."""
    if len(data) > limits.FILE_BYTES:
        raise _too_large(name)
    encoding = json.detect_encoding(data)
    try:
        return normalise(name, data.decode(encoding))
    except UnicodeDecodeError as error:
        good = normalise(name, error.object[: error.start].decode(encoding, "replace"))
        span = Span(good, len(good.text), len(good.text))
        what = "is not a text file" if b"\0" in data else "is not in UTF-8 or UTF-16"
        raise fault(span, f"this file {what}; save it as plain text in UTF-8") from None


def normalise(name: str, text: str) -> Source:
    """Give every way of saving a text one spelling."""
    if len(text) > limits.FILE_BYTES:
        raise _too_large(name)
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
        for line_break in "\x85\u2028\u2029":
            text = text.replace(line_break, "\n")
    if "\0" in text:
        raise fault(Span(Source(name, ""), 0, 0), "this file is not a text file")
    return Source(name, text)


def _too_large(name: str) -> Exception:
    message = f"this file is too large: a rules file has at most {limits.FILE_BYTES:,} bytes"
    return fault(Span(Source(name, ""), 0, 0), message)
