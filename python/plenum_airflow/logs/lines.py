from collections.abc import Iterable, Iterator

MAX_LINE_CHARACTERS = 2**20


def lines_of(chunks: Iterable[str]) -> Iterator[str]:
    """A longer line comes in pieces, so that memory doesn't grow with it."""
    rest = ""
    for chunk in chunks:
        *lines, rest = (rest + chunk).split("\n")
        yield from lines
        if len(rest) >= MAX_LINE_CHARACTERS:
            yield rest
            rest = ""
    if rest:
        yield rest
