import asyncio
from functools import reduce

import pytest

from plenum_airflow.queue.output import Bookmark, decode_line, read_remainder, record_size, split_lines


async def each_of(items):
    for item in items:
        yield item


def lines_of(data, *, chunk, **options):
    async def collect():
        chunks = [data[at : at + chunk] for at in range(0, len(data), chunk)]
        return [line async for line in split_lines(each_of(chunks), **options)]

    return asyncio.run(collect())


def remainder(stored, *, shown, **options):
    found = asyncio.run(read_remainder(each_of(stored), reduce(Bookmark.after, shown, Bookmark()), **options))
    return list(found.lines), found.omitted, found.repeats


@pytest.mark.parametrize("chunk", [1, 2, 3, 8, 9, 1000])
def test_lines_are_the_same_however_the_bytes_arrive(chunk):
    data = "one\n\n1234567\n12345678\n1234567éé\na\x85b\r\nend".encode()
    lines = lines_of(data, chunk=chunk, finished=True, max_bytes=8)
    assert b"".join(lines) == data
    texts = ["one", "", "1234567", "12345678", "", "1234567", "éé", "a\x85b", "end"]
    assert [decode_line(line) for line in lines] == texts


def test_a_line_that_may_yet_grow_is_held_back():
    assert lines_of(b"whole\nhal", chunk=4, finished=False) == [b"whole\n"]


def test_bytes_that_are_not_text_are_shown_escaped():
    lines = lines_of(b"\x80" * 10, chunk=3, finished=True, max_bytes=8)
    assert "".join(decode_line(line) for line in lines) == "\\x80" * 10


def test_the_remainder_begins_after_the_bookmark_even_among_equal_lines():
    assert remainder([b"a\n", b"a\n", b"a\n"], shown=[b"a\n", b"a\n"]) == ([b"a\n"], 0, False)
    assert remainder([b"a\n"], shown=[b"a\n"]) == ([], 0, False)
    assert remainder([b"a\n"], shown=[]) == ([b"a\n"], 0, False)


def test_a_line_that_plenum_adds_to_the_stored_log_does_not_move_the_bookmark():
    stored = [b"[plenum] Earlier lines may be missing.\n", b"a\n", b"b\n", b"[plenum] The log is cut here.\n"]
    assert remainder(stored, shown=[b"a\n"]) == (stored[2:], 0, False)


@pytest.mark.parametrize("shown", [[b"b\n"], [b"b\n", b"c\n", b"d\n", b"e\n"]])
def test_nothing_is_skipped_when_the_pods_log_was_rotated(shown):
    stored = [b"a\n", b"b\n", b"c\n"]
    assert remainder(stored, shown=shown) == (stored, 0, True)


def test_the_last_lines_are_kept_when_the_output_is_too_large():
    stored = [b"%d\n" % number for number in range(10)]
    assert remainder(stored, shown=stored[:5], max_bytes=2 * record_size(b"0\n")) == (stored[8:], 3, False)
