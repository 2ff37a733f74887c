"""The `instantiatebinary` subresource. The upload itself is discarded."""

from collections.abc import Mapping
from contextlib import suppress

import orjson

from fakeapi.meta import errors
from fakeapi.meta.objects import Obj, key_of, merged, name_of
from fakeapi.registry import reads
from fakeapi.rest.interfaces import Call, Storage
from fakeapi.rest.options import RawReply, RawRequest

from . import generator, model, waiting

PATIENCE = 300.0


class InstantiateBinary(Storage):
    async def connect(self, call: Call, request: RawRequest) -> RawReply:
        if request.path:
            raise errors.no_such_resource()
        build = await generator.instantiate(call, await reads.get(call), _request(call.params))
        try:
            build = await waiting.started(call.registry, key_of(build), PATIENCE)
        except errors.ApiError:
            await _cancel(call, build)
            raise
        if model.phase_of(build) in ("Error", "Cancelled"):
            ending = "was cancelled" if model.phase_of(build) == "Cancelled" else "encountered an error"
            raise errors.bad_request(f"build {name_of(build)} {ending}: {build['status'].get('message', '')}")
        return RawReply(orjson.dumps(build, option=orjson.OPT_APPEND_NEWLINE), "application/json", 201)


def _request(params: Mapping[str, str]) -> Obj:
    request: Obj = {"binary": {"asFile": params.get("asFile")}}
    if commit := params.get("revision.commit"):
        people = {
            role: {"name": params.get(f"revision.{role}Name"), "email": params.get(f"revision.{role}Email")}
            for role in ("author", "committer")
        }
        request["revision"] = {"git": {"commit": commit, "message": params.get("revision.message"), **people}}
    return request


async def _cancel(call: Call, build: Obj) -> None:
    """A build whose upload was given up must not run later."""
    builds = model.sibling(call.registry, "builds")
    update = call.inner(verb="update", resource=builds, name=name_of(build), subresource="")
    with suppress(errors.ApiError):
        await call.registry.modify(update, lambda current: merged(current, {"status": {"cancelled": True}}))
