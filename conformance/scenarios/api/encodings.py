"""Protobuf, gzip, OpenAPI v2, metrics and many headers."""

import gzip
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import orjson

from conformance.client import Connection, Obj, Reply
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, DEPLOYMENTS, SECRETS
from conformance.harness.manifests import deployment
from conformance.samples import samples
from fakeapi.schema import protobuf, protobuf_writer

PROTOBUF = "application/vnd.kubernetes.protobuf"
CRDS = Kind("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", namespaced=False)
KEEPS = {"x-kubernetes-preserve-unknown-fields": True}
STRING = {"type": "string"}


def send(api: Recorder, method: str, path: str, body: Any = None, **headers: str) -> Reply:
    with closing(Connection(api.server)) as connection:
        return connection.send(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})


def define(api: Recorder, schema: Obj) -> Kind:
    group = f"{api.unique('wire')}.example.com"
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    spec = {"group": group, "scope": "Namespaced", "names": {"kind": "Vat", "plural": "vats"}, "versions": [version]}
    api.quiet.create(CRDS, CRDS(f"vats.{group}", spec=spec))
    return api.wait_served(Kind(f"{group}/v1", "Vat", "vats"))


def decoded(data: bytes, api_version: str, kind: str) -> Obj:
    """Reads protobuf, and checks that fakeapi's writer would have sent the very same bytes."""
    obj = protobuf.load(protobuf_writer.schema_of(api_version, kind), data)
    assert protobuf_writer.dump(obj) == data, f"{kind} is not written as the server wrote it: {data!r}"
    return obj


@scenario()
def every_kind_as_protobuf(api: Recorder) -> None:
    for kind, sample in samples(api.unique).items():
        reply = send(api, "POST", f"{api.path(kind)}?dryRun=All", sample, Accept=PROTOBUF)
        api.note(kind.kind, [reply.code, reply.headers["Content-Type"]])
        decoded(
            reply.raw, *((kind.api_version, kind.kind) if b"\x06Status" not in reply.raw[:20] else ("v1", "Status"))
        )


@scenario()
def lists_errors_and_discovery_as_protobuf(api: Recorder) -> None:
    api.quiet.create(SECRETS, SECRETS("a", stringData={"k": "v"}))
    secrets, partial = api.path(SECRETS), ";g=meta.k8s.io;v=v1;as=PartialObjectMetadata"
    for path, form, api_version, kind in (
        (secrets, "", "v1", "SecretList"),
        (f"{secrets}/a", "", "v1", "Secret"),
        (f"{secrets}/absent", "", "v1", "Status"),
        (f"{secrets}/a", partial, "meta.k8s.io/v1", "PartialObjectMetadata"),
        (secrets, f"{partial}List", "meta.k8s.io/v1", "PartialObjectMetadataList"),
        (api.path(define(api, {"type": "object"})), "", "v1", "Status"),
        ("/apis/apps", "", "v1", "APIGroup"),
        ("/apis/apps/v1", "", "v1", "APIResourceList"),
    ):
        reply = send(api, "GET", path, Accept=PROTOBUF + form)
        api.note(kind, [reply.code, reply.headers["Content-Type"], decoded(reply.raw, api_version, kind)])


@scenario()
def a_watch_as_protobuf(api: Recorder) -> None:
    version = api.quiet.list(SECRETS).body["metadata"]["resourceVersion"]
    api.quiet.create(SECRETS, SECRETS("a"))
    with closing(Connection(api.server)) as connection:
        path = f"{api.path(SECRETS)}?watch=true&resourceVersion={version}"
        stream = connection.open("GET", path, headers={"Accept": PROTOBUF})
        frame = stream.read(int.from_bytes(stream.read(4)))
    secret = decoded(frame[frame.index(protobuf_writer.MAGIC) :], "v1", "Secret")
    api.note(
        "event", [stream.headers["Content-Type"], secret, protobuf_writer.watch_event("ADDED", secret)[4:] == frame]
    )


@scenario()
def only_a_large_body_is_gzipped(api: Recorder) -> None:
    for number in range(70):
        api.quiet.create(CONFIG_MAPS, CONFIG_MAPS(f"c{number}", data={"a": "x" * (2000 if number else 140_000)}))
    for suffix in ("", "/c0", "/c1", "?fieldSelector=metadata.name!=c0&limit=65", "?limit=2"):
        for accepted in ("gzip", "deflate, gzip", "identity"):
            reply = send(api, "GET", api.path(CONFIG_MAPS) + suffix, Accept_Encoding=accepted)
            body = orjson.loads(gzip.decompress(reply.raw) if reply.headers["Content-Encoding"] else reply.raw)
            headers = [reply.headers[name] for name in ("Content-Encoding", "Vary")]
            api.note(f"{suffix} as {accepted}", [headers, len(body.get("items", ()))])


def _essence(schema: Any) -> Any:
    """Leaves out the prose and the enums, which the catalog lacks, and the marks of apply, which v3 is read for."""
    if not isinstance(schema, dict):
        return schema
    left_out = ("description", "enum", "x-kubernetes-list", "x-kubernetes-map-type", "x-kubernetes-unions")
    return {
        name: {field: _essence(each) for field, each in part.items()} if name == "properties" else _essence(part)
        for name, part in schema.items()
        if not name.startswith(left_out)
    }


def _references(schema: Any) -> Iterator[str]:
    for name, part in schema.items() if isinstance(schema, dict) else ():
        yield from [part.rpartition("/")[2]] if name == "$ref" and isinstance(part, str) else _references(part)


@scenario()
def openapi_v2(api: Recorder) -> None:
    fields = {
        "port": {"x-kubernetes-int-or-string": True, "anyOf": [{"type": "integer"}, STRING]},
        "size": {"type": "integer", "default": 1, "minimum": 0},
        "open": {"type": "object", "properties": {"a": STRING}} | KEEPS,
        "list": {"type": "array", "items": STRING} | KEEPS,
        "map": {"type": "object", "required": ["a"], "additionalProperties": STRING | {"nullable": True}},
        "whole": {"type": "object", "x-kubernetes-embedded-resource": True, "properties": {"a": STRING}},
        "any": {"type": "object", "x-kubernetes-embedded-resource": True} | KEEPS,
        "maybe": STRING | {"nullable": True},
    }
    vats = define(api, {"type": "object", "required": ["maybe", "port"], "properties": fields})
    custom = f"com.example.{api.unique('wire')}.v1.{vats.kind}List"

    def definitions() -> Obj | None:
        found: Obj = send(api, "GET", "/openapi/v2").body["definitions"]
        return found if custom in found else None

    found = api.wait_until(definitions, "the CRD to be published")
    wanted = [custom, "io.k8s.api.apps.v1.Deployment", "io.k8s.api.apps.v1.ControllerRevision"]
    wanted += ["io.k8s.api.core.v1.ServiceList", "io.k8s.api.events.v1.Event"]
    for name in wanted:
        api.note(name, _essence(found[name]))
        wanted += sorted(set(_references(found[name])).difference(wanted))
    for accept in ("text/html", "application/com.github.proto-openapi.spec.v2@v1.0+protobuf"):
        reply = send(api, "GET", "/openapi/v2", Accept=accept)
        api.note(accept, [reply.code, reply.headers["Content-Type"]])


@scenario()
def kubectl_checks_a_list_by_openapi_v2(api: Recorder) -> None:
    bad = deployment("bad")
    bad["spec"] |= {"replica": 2, "paused": "yes"}
    for item in (bad, deployment("good")):
        api.kubectl("apply", "--dry-run=server", "-f", "-", stdin={"apiVersion": "v1", "kind": "List", "items": [item]})


@scenario()
def metrics_count_requests(api: Recorder) -> None:
    vats = define(api, {"type": "object"})
    api.quiet.create(vats, vats("a"))
    api.quiet.create(vats, vats("b"), query={"dryRun": "All"})
    api.quiet.apply(vats, vats("a"), "test")
    api.get(vats, "absent")
    api.quiet.delete(vats, "a")

    def series() -> list[str] | None:
        lines = send(api, "GET", "/metrics").body.splitlines()
        own = [line for line in lines if line.startswith("apiserver_request_total") and api.unique("wire") in line]
        writes = sorted(line for line in own if 'scope="resource"' in line)
        return writes if any("DELETE" in line for line in writes) else None

    api.note("series", api.wait_until(series, "the delete to be counted"))
    api.request("GET", "/metrics", token=None)


@scenario()
def two_hundred_headers(api: Recorder) -> None:
    api.list(DEPLOYMENTS, headers={f"X-Header-{number}": "a" for number in range(200)})
