import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fakeapi.schema.yaml import MAX_DEPTH, YamlError, documents, load_first

SCALARS = {
    **dict.fromkeys(("yes", "Y", "On", "TRUE"), True),
    **dict.fromkeys(("off", "n", "No", "False"), False),
    **dict.fromkeys(("", "~", "null", "NULL"), None),
    "1e3": 1000,
    "089": 89,
    "0644": 420,
    "0o17": 15,
    "0x1F": 31,
    "-0b11": -3,
    "1_000": 1000,
    "2.0": 2,
    "+5": 5,
    ".5": 0.5,
    "1.10": 1.1,
    "18446744073709551616": 2.0**64,
    "!!float 3": 3,
    "'yes'": "yes",
    '"1"': "1",
    "!!str 1": "1",
    "!!binary aGk=": "hi",
    "!custom 7": "7",
    "|\n  no": "no",
    **{
        text: text for text in ("2024-03-09", "2024-03-09T10:00:00Z", "12:30", "=", "yEs", "1e999", "1.2.3", "0x", "<<")
    },
}


def load_all(data):
    return [value for _, value in documents(data)]


@pytest.mark.parametrize(("text", "value"), SCALARS.items())
def test_scalars(text, value):
    loaded = load_first(f"a: {text}".encode())["a"]
    assert (loaded, type(loaded)) == (value, type(value))


def test_keys_become_strings():
    assert load_first(b"{yes: a, 80: b, 1.5: c, '<<': d}") == {"true": "a", "80": "b", "1.5": "c", "<<": "d"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_byte_order_marks_and_crlf(encoding):
    assert load_first("\ufeffa: |\r\n  é\r\n  b\r\n".encode(encoding)) == {"a": "é\nb\n"}


def test_documents():
    assert load_all(b"a: 1\n---\n# nothing\n---\n[b]\n") == [{"a": 1}, None, ["b"]]
    assert load_first(b"a: 1\n---\nb: [\n") == {"a": 1}
    assert load_first(b"") is None


def test_aliases_are_independent_copies():
    loaded = load_first(b"a: &x {b: [1]}\nc: *x\nd: {<<: *x}")
    loaded["a"]["b"].append(2)
    assert loaded["c"] == loaded["d"] == {"b": [1]}


def test_merges_apply_in_order():
    loaded = load_first(b"a: &a {p: 1, q: 1}\nb: &b {q: 2, r: 2, s: 2}\nc: {p: 0, <<: [*a, *b], r: 3}")
    assert loaded["c"] == {"p": 1, "q": 1, "r": 3, "s": 2}


def test_duplicates_are_reported_and_the_last_wins():
    duplicates = []
    assert load_first(b"a: [0, {b: 1, b: 2}]\nc: 1\nc: 2", duplicates) == {"a": [0, {"b": 2}], "c": 2}
    assert duplicates == ['line 1: key "b" already set in map', 'line 3: key "c" already set in map']


def laughs(levels):
    items = ["x", *(f"*l{level}" for level in range(levels))]
    return "".join(f"l{n}: &l{n} [{','.join([item] * 9)}]\n" for n, item in enumerate(items[:levels])).encode()


def test_modest_aliasing_and_nesting_pass():
    assert load_first(laughs(3))["l2"] == [[["x"] * 9] * 9] * 9
    deepest = b"[" * MAX_DEPTH + b"]" * MAX_DEPTH
    assert orjson.dumps(load_first(deepest)) == deepest


REFUSED = {
    "tab": (b"a:\n\tb: 1", 2, "cannot start any token"),
    "unknown alias": (b"a: 1\nb: *x", 2, "unknown anchor 'x'"),
    "circular alias": (b"a: &x [*x]", 1, "contains itself"),
    "infinity": (b"a: 1\nb: .inf", 2, "unsupported value"),
    "null key": (b"~: 1", 1, "invalid map key"),
    "template": (b"a: {{ name }}", 1, "invalid map key"),
    "merge of a scalar": (b"<<: 1", 1, "map merge requires"),
    "wrong tag": (b"a: !!int x", 1, "cannot decode"),
    "not UTF-8": (b"a: 1\nb: \xff", 2, "UTF-8"),
    "four levels of aliases": (laughs(4), 4, "excessive aliasing"),
    "thirty levels of aliases": (laughs(30), 4, "excessive aliasing"),
    "long aliased text": (b"a: &x " + b"x" * 2**20 + b"\nb: [" + b"*x," * 900 + b"]", 2, "excessive aliasing"),
    "deep flow": (b"[" * 1_000_000, 1, "depth"),
    "deep block": (b"- " * 100_000, 1, "depth"),
    "deep by alias": (b"a: &x " + b"[" * 150 + b"]" * 150 + b"\nb: " + b"[" * 150 + b"*x", 2, "depth"),
}


@pytest.mark.parametrize(("data", "line", "problem"), REFUSED.values(), ids=REFUSED)
def test_refusals_name_the_line(data, line, problem):
    with pytest.raises(YamlError, match=problem) as refusal:
        load_first(data)
    assert refusal.value.line == line


PIECES = [
    *"[]{},\n\"'|0",
    ": ",
    "- ",
    "? ",
    " ",
    "&a ",
    "*a ",
    "<<",
    "!!int ",
    "! ",
    "!%ff ",
    "---\n",
    ".nan",
    "9" * 30,
]


@settings(max_examples=300, deadline=None, database=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_any_text_is_json_data_or_refused(pieces):
    try:
        loaded = load_all("".join(pieces).encode())
    except YamlError as error:
        assert error.line >= 1
    else:
        assert orjson.loads(orjson.dumps(loaded)) == loaded
