"""Each short cut of the write path gives what the long way gives."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from fakeapi.meta import addresses, names
from fakeapi.meta.objects import copy
from fakeapi.resources.core.podspec import volumes
from fakeapi.schema.fieldmanager import fieldset

search = settings(max_examples=200, derandomize=True, database=None, deadline=None)


def with_itself(node, is_member):
    return node | {".": {}} if is_member and node else node


STEPS = st.sampled_from(["f:a", "f:b", "f:c"])
NODES = st.recursive(
    st.just({}), lambda inner: st.builds(with_itself, st.dictionaries(STEPS, inner), st.booleans()), max_leaves=10
)
SETS = st.dictionaries(STEPS, NODES)
OCTETS = st.sampled_from(["0", "9", "01", "99", "199", "249", "255", "256", "260", "300", "1000", "", "-1", "٣", "1\n"])


@search
@given(SETS, SETS)
def test_shared_sets_of_fields_add_and_subtract_as_plain_ones_do(left, right):
    shared = fieldset.shared(copy(left)), fieldset.shared(copy(right))
    for operation in (fieldset.union, fieldset.difference) * 2:
        assert operation(*shared) == operation(left, right)
    assert shared == (left, right)


@search
@given(st.lists(OCTETS, min_size=3, max_size=5).map(".".join))
@example("255.255.255.255")
@example("1.1.1.256")
def test_an_address_is_valid_if_it_can_be_parsed(text):
    assert (not addresses.ip(text)) == (addresses.parse(text) is not None)


def test_a_name_that_one_rule_has_passed_is_still_held_against_another():
    for _ in range(2):
        assert not names.qualified_name("My.Name")
        assert names.dns_label("My.Name")


def test_the_token_volume_is_valid(monkeypatch):
    monkeypatch.setattr(volumes, "_KNOWN_TO_BE_VALID", None)
    volume = {"name": "token", "projected": volumes.token_projection()}
    assert list(volumes.validate_volumes("volumes", [volume], "web", {})) == []
