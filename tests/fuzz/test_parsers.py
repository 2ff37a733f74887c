"""Each parser refuses any input cleanly or reads it so that it survives a round trip. FUZZ_ROUNDS searches longer."""

import os
from contextlib import suppress

import orjson
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fakeapi.meta import quantity, selectors, times
from fakeapi.meta.errors import ApiError
from fakeapi.schema import json, protobuf, types, yaml
from fakeapi.schema.decode import decode
from fakeapi.schema.patch import strategic

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "0"))
search = settings(
    max_examples=50 + 100 * ROUNDS,
    derandomize=not ROUNDS,  # a long search tries new inputs each time
    database=None,
    deadline=None,
    suppress_health_check=HealthCheck,
)
POD = types.of_kind("v1", "Pod")


def made_of(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=8).map("".join)


def data_of(leaves, keys):
    return st.recursive(
        leaves, lambda part: st.lists(part, max_size=3) | st.dictionaries(keys, part, max_size=3), max_leaves=8
    )


TEXT = made_of(*"yn1e0x_.-:# \n\t'\"~<=é\x85\u2028\0\ufeff") | st.text(max_size=5)
DATA = data_of(st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.just(0.5) | TEXT, TEXT)


@search
@given(made_of("a", "b/c", "1", " in ", " notin ", "!=", *"(),=!<> \\é"))
def test_selectors(text):
    with suppress(ApiError):
        selectors.parse_fields(text)
    try:
        selector = selectors.parse_labels(text)
    except ApiError as error:
        assert error.code == 400
    else:
        assert sorted(selectors.parse_labels(str(selector))) == sorted(selector)


@search
@given(made_of(*"+-0159.eEmkn", "Ki", "Ei", "000", "1024"))
def test_quantities(text):
    try:
        value = quantity.parse(text)
    except ValueError:
        return
    assert quantity.parse(quantity.canonical(text)) == value


@pytest.mark.parametrize("text", ["0s", "1ns", "1.5µs", "-20ms", "59.999999s", "-1m30s", "1h0m0.5s"])
def test_durations_are_written_as_go_writes_them(text):
    assert times.duration(times.parse_duration(text)) == text


@search
@given(made_of(*"+-019.hms", "ns", "µs", "9" * 400))
def test_durations(text):
    try:
        seconds = times.parse_duration(text)
    except ValueError:
        return
    assert times.parse_duration(times.duration(seconds)) == pytest.approx(seconds, abs=1e-9)


@search
@given(st.datetimes(), st.sampled_from(["Z", "+23:59", "-23:59", "+99:99", ""]))
def test_times(moment, zone):
    text = moment.isoformat(timespec="seconds") + zone
    try:
        stamp = decode(types.named("time"), text)
    except ValueError:
        assert zone != "Z"
    else:
        assert stamp is None or times.parse(stamp) == times.parse(text)


@search
@given(DATA, st.integers(0, 40), st.binary(max_size=2))
def test_json(value, at, noise):
    data, duplicates = orjson.dumps(value), []
    assert (json.load(data, duplicates), duplicates) == (value, [])
    with suppress(ValueError):
        orjson.dumps(json.load(data[:at] + noise + data[at + 1 :], []))


@search
@given(st.dictionaries(TEXT, DATA, max_size=3))
def test_yaml(value):
    assert yaml.load_first(yaml.dump(value).encode()) == value


def field(number, content):
    return bytes((number << 3 | 2, len(content) % 128)) + content


MESSAGES = st.recursive(
    st.binary(max_size=3) | st.just(b"\x08" + b"\xff" * 8 + b"\x7f"),
    lambda part: st.lists(st.builds(field, st.integers(1, 9), part), max_size=3).map(b"".join),
    max_leaves=6,
)


@search
@given(MESSAGES)
def test_protobuf(message):
    with suppress(ValueError):
        orjson.dumps(decode(POD, protobuf.load(POD, protobuf.MAGIC + field(2, message))))


NAMES = ("containers", "finalizers", "name", "env")
DIRECTIVES = [f"${form}/{name}" for form in ("setElementOrder", "deleteFromPrimitiveList") for name in NAMES]
KEYS = st.sampled_from([*NAMES, *DIRECTIVES, "$patch", "$retainKeys"])


@search
@given(st.dictionaries(KEYS, data_of(st.sampled_from([None, 1, "a", "delete", "replace"]), KEYS), max_size=3))
def test_strategic_patches(part):
    pod = {"metadata": {"finalizers": ["a"]}, "spec": {"containers": [{"name": "a", "env": [{"name": "a"}]}]}}
    before = orjson.dumps(pod)
    with suppress(strategic.PatchError):
        strategic.apply_patch(POD, pod, {"metadata": part, "spec": part})
    assert orjson.dumps(pod) == before
