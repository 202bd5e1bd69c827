"""The quick ways to read and write JSON agree with the standard library, also where they fall back on it."""

import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from benchmark.clients.loose_json import MAX_DEPTH, dump, dump_quickly, items_of, load, read_arguments
from scenes.base.files import scratch_folder, write_json

TEXT = st.text(st.characters(exclude_categories=())) | st.sampled_from(
    ["\ud800", "\x00\x7f", '"},{"', "é\u2028"]
)


def values(numbers):
    leaves = st.none() | st.booleans() | st.integers(-(10**30), 10**30) | numbers | TEXT
    return st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=12)


ANY, FINITE = values(st.floats()), values(st.floats(allow_nan=False, allow_infinity=False))


@given(ANY, st.booleans())
def test_load_reads_what_the_standard_library_does(value, escaped):
    text = json.dumps(value, ensure_ascii=escaped)
    assert repr(load(text)) == repr(json.loads(text))


@given(st.lists(ANY))
def test_the_items_of_an_array_are_each_as_dump_writes_it(items):
    assert items_of(dump(items)) == [dump(item).encode() for item in items]


@given(FINITE)
def test_a_quick_dump_is_one_line_of_ascii_with_the_same_values(value):
    (line,) = dump_quickly(value).decode("ascii").splitlines()
    assert repr(json.loads(line)) == repr(json.loads(dump(value)))


@given(ANY)
@example({"a": [], "b": {}, "c": [[], [1e-07, 1e22]]})
def test_a_json_file_is_indented_as_by_the_standard_library(value):
    with scratch_folder() as folder:
        write_json(folder / "file.json", value)
        assert (folder / "file.json").read_text() == json.dumps(value, indent=2) + "\n"


@pytest.mark.parametrize(
    "inner", ["NaN", "-Infinity", "1e999", "[" * (MAX_DEPTH + 1) + "]" * (MAX_DEPTH + 1)]
)
def test_arguments_that_are_not_tidy_are_broken(inner):
    assert read_arguments(f'{{"x": {inner}}}') is None


def test_arguments_may_be_wide_or_hold_half_a_surrogate():
    for arguments in ({"x": [[1]] * 2 * MAX_DEPTH}, {"x": "\ud800"}):
        assert read_arguments(json.dumps(arguments)) == arguments
