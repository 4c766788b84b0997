"""Cutting a text at its spans, for display."""

from collections.abc import Iterator
from typing import Any

Span = dict[str, Any]


def segments(text: str, spans: list[Span]) -> Iterator[tuple[str, list[Span]]]:
    """The whole text in pieces, each with its spans. Overlapping spans share one piece."""
    start = end = 0
    group: list[Span] = []
    for span in sorted(spans, key=lambda span: (span["start"], -span["end"])):
        if span["start"] >= end:
            yield text[start:end], group
            yield text[end : span["start"]], []
            start, group = span["start"], []
        group.append(span)
        end = max(end, span["end"])
    yield text[start:end], group
    yield text[end:], []
