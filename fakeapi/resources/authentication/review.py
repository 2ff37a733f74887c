"""Kinds that are posted to ask something. The answer comes back in their status, and nothing is stored."""

from collections.abc import Callable

import orjson

from fakeapi.meta.objects import Obj, put
from fakeapi.rest.interfaces import Call, Resource, Storage
from fakeapi.schema.decode import zero
from fakeapi.schema.fieldmanager import managed_fields


class ReviewREST(Storage):
    def __init__(self, answer: Callable[[Call, Obj], Obj]) -> None:
        self._answer = answer

    async def create(self, call: Call, draft: Obj) -> Obj:
        record_sender(call, draft)
        await call.registry.admission.mutate(call, draft, None)
        with call.registry.authorizer.only_asking():
            answered = self._answer(call, draft)
        await call.registry.admission.validate(call, draft, None)
        return answered


def review_resource(
    api_version: str, kind: str, answer: Callable[[Call, Obj], Obj], *, namespaced: bool = False
) -> Resource:
    return Resource(
        api_version=api_version,
        kind=kind,
        plural=f"{kind.lower()}s",
        namespaced=namespaced,
        verbs=("create",),
        storage=ReviewREST(answer),
    )


def record_sender(call: Call, draft: Obj) -> None:
    """Even what is never stored comes back with `managedFields`."""
    schema = call.body_schema
    before, after = (managed_fields.ownable(obj, ()) for obj in ({"metadata": {}} | zero(schema), draft))
    manager = managed_fields.Manager(call.manager, "Update", call.body_type[0], call.subresource)
    entries = managed_fields.after_update(schema, before, after, [], manager, call.registry.clock.stamp())
    # Sorted as the real server has them, because a message may quote them.
    in_order = [
        entry | {"fieldsV1": orjson.loads(orjson.dumps(entry["fieldsV1"], option=orjson.OPT_SORT_KEYS))}
        for entry in entries
    ]
    put(draft["metadata"], "managedFields", in_order)
