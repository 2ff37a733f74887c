"""For the few rules of the real server that tell an empty list or map from a missing one, which a draft does not."""

from collections.abc import Iterator

from fakeapi.meta.objects import Obj
from fakeapi.rest.draft import as_sent
from fakeapi.rest.strategy import WriteContext
from fakeapi.schema.decode import dropped_empties


def sent_empty(call: WriteContext, draft: Obj, top: str) -> Iterator[tuple[Obj, str]]:
    """Where the client spelt one out below the field `top`: the part of the draft that lacks it, and its name."""
    return dropped_empties(call.resource.schema.fields[top].schema, as_sent(draft).get(top), draft.get(top))


def count_as_change(call: WriteContext, draft: Obj, old: Obj, top: str) -> None:
    """Starts a generation. Storage keeps no empty list, so to a kind that compares strictly each one is new."""
    if as_sent(draft).get(top) is not old.get(top) and any(sent_empty(call, draft, top)):
        draft["metadata"]["generation"] = old["metadata"].get("generation", 0) + 1
