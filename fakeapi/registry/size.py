"""The limit that etcd sets on the size of an object."""

import orjson

from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Obj
from fakeapi.rest.interfaces import Call
from fakeapi.schema import types

_ETCD_BYTES = 1536 * 1024
_GRPC_BYTES = 2048 * 1024
SURELY_FITS = 1_000_000
"""An object with less JSON than this needs no closer look."""
_TRANSACTION_BYTES = 25
"""What a write to etcd holds besides the value and, twice, the key."""


def fitted(call: Call, obj: Obj) -> Obj:
    """Returns the object, without its `managedFields` if only that makes it fit. An apply cannot do without them."""
    if _refusal(call, obj) is None:
        return obj
    if not call.keeps_managed_fields:
        obj = obj | {"metadata": {name: part for name, part in obj["metadata"].items() if name != "managedFields"}}
    if error := _refusal(call, obj):
        raise error
    return obj


def _refusal(call: Call, obj: Obj) -> ApiError | None:
    from fakeapi.schema import protobuf_writer

    as_protobuf = call.resource.strategy.built_in and types.exists(obj["apiVersion"], obj["kind"])
    value = protobuf_writer.dump(obj) if as_protobuf else orjson.dumps(obj)
    key = "/".join(filter(None, ("/registry", call.resource.plural, *call.key)))
    size = len(value) + 2 * len(key) + _TRANSACTION_BYTES
    if size > _GRPC_BYTES:
        exhausted = f"trying to send message larger than max ({size} vs. {_GRPC_BYTES})"
        return errors.failure(f"rpc error: code = ResourceExhausted desc = {exhausted}")
    return errors.failure("etcdserver: request is too large") if size > _ETCD_BYTES else None
