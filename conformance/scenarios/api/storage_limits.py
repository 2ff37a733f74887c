"""What etcd and the watch cache cannot hold."""

from conformance.harness import Kind, Recorder, scenario

from .encodings import KEEPS, define, send

REVISIONS = Kind("apps/v1", "ControllerRevision", "controllerrevisions")


@scenario()
def an_object_past_the_size_of_etcd(api: Recorder) -> None:
    vats = define(api, {"type": "object"} | KEEPS)
    for kind in (REVISIONS, vats):
        for size in (1_570_000, 1_575_000):
            body = kind(f"a{size}", revision=1, data={"a": "x" * size})
            for query in ("?dryRun=All", ""):
                reply = send(api, "POST", api.path(kind) + query, body)
                api.note(f"{kind.kind} of {size}{query}", [reply.code, reply.body.get("message")])
    api.patch(vats, "a1570000", {"more": "x" * 5000})
    api.create(REVISIONS, REVISIONS("huge", revision=1, data={"a": "x" * 2_200_000}))


@scenario()
def managed_fields_give_way(api: Recorder) -> None:
    vats = define(api, {"type": "object"} | KEEPS)
    data = {f"{number:0900}": 1 for number in range(1000)}
    reply = send(api, "POST", api.path(vats), vats("created", data=data))
    api.note("created", [reply.code, "managedFields" in reply.body["metadata"]])
    api.apply(vats, vats("applied", data=data), "test")


@scenario()
def a_watch_from_before_its_kind(api: Recorder) -> None:
    before = api.quiet.list(REVISIONS).body["metadata"]["resourceVersion"]
    with api.quiet.watch(define(api, {"type": "object"}), since=before) as watch:
        (event,) = watch.take(1)
    api.note("event", event | {"object": event["object"] | {"message": event["object"]["message"].partition(":")[0]}})
