"""Custom objects of one version."""

from conformance.harness import Recorder, scenario
from conformance.harness.kinds import CRDS
from conformance.harness.manifests import merged

from .casks import ANYTHING, INTEGER, SPEC, STRING, WITH_STATUS, answers, define, name_of, record, version

FIVE = {"litres": 5}


@scenario()
def the_schema_validates_prunes_and_defaults(api: Recorder) -> None:
    kind = define(api)
    for spec in ({}, {"litres": 0}, {"litres": "many"}, {"litres": 5, "hoops": 3}):
        api.create(kind, kind("a", spec=spec))
    api.create(kind, kind("b", spec=FIVE | {"hoops": 3}), query={"fieldValidation": "Strict"})
    api.create(kind, kind("Bad_name", spec=FIVE))
    api.list(kind)
    api.delete(kind, "a")
    api.get(kind, "a")


@scenario()
def status_is_split_and_generations_count(api: Recorder) -> None:
    kind = define(api, version(subresources=WITH_STATUS))
    made = api.create(kind, kind("a", spec=FIVE, status={"age": 1})).body
    changes = {"metadata": {"labels": {"a": "b"}}, "spec": {"litres": 6}, "status": {"age": 2}}
    made = api.replace(kind, merged(made, changes), sub="status").body
    api.replace(kind, merged(made, {"spec": {"litres": 7}, "status": {"age": 3}}))
    api.patch(kind, "a", {"metadata": {"labels": {"c": "d"}}})
    api.patch(kind, "a", {"status": {"age": 4}}, sub="status")
    api.patch(kind, "a", {"status": None}, sub="status")
    api.get(kind, "a", sub="status")


@scenario()
def without_the_subresource_status_is_a_field_like_any(api: Recorder) -> None:
    kind = define(api, scope="Cluster")
    api.create(kind, kind("a", spec=FIVE, status={"age": 1}, metadata={"namespace": "default"}))
    api.patch(kind, "a", {"status": {"age": 2}})
    api.get(kind, "a", sub="status")
    api.list(kind, fields="metadata.namespace=")
    api.delete_collection(kind)


@scenario()
def stale_writes(api: Recorder) -> None:
    kind = define(api, version(subresources=WITH_STATUS))
    stale = api.quiet.create(kind, kind("a", spec=FIVE)).body
    api.quiet.patch(kind, "a", {"spec": {"litres": 6}})
    api.replace(kind, stale)
    api.patch(kind, "a", {"metadata": {"resourceVersion": stale["metadata"]["resourceVersion"]}})
    api.replace(kind, stale, sub="status")
    api.replace(kind, kind("a", spec=FIVE))
    api.replace(kind, kind("missing", spec=FIVE))


@scenario()
def bodies_that_cannot_be_read(api: Recorder) -> None:
    kind = define(api)
    good = kind("a", spec=FIVE)
    for left_out in ("kind", "apiVersion", "metadata"):
        api.create(kind, {name: part for name, part in good.items() if name != left_out})
    for change in ({"kind": "Keg"}, {"apiVersion": "a.b/v1"}, {"metadata": {"name": "a", "labels": {"a": 1}}}):
        api.create(kind, good | change)
    api.create(kind, "{}")
    api.create(kind, "null")
    api.create(kind, good, headers={"Content-Type": "text/plain"})
    for text in ("", "[]", '{"kind":'):
        api.create(kind, text)
    api.quiet.create(kind, good)
    api.patch(kind, "a", {"spec": FIVE}, "strategic")
    api.patch(kind, "a", {"kind": "Keg"})
    api.patch(kind, "a", [{"op": "replace", "path": "/spec/litres", "value": 9}], "json")


@scenario()
def numbers_keep_their_value(api: Recorder) -> None:
    kind = define(api, version(spec=ANYTHING))
    api.create(kind, kind("a", spec={"exact": 2**63 - 1, "half": 0.5, "whole": 2.0, "none": None}))


@scenario()
def finalizers_need_no_domain(api: Recorder) -> None:
    kind = define(api)
    api.create(kind, kind("a", spec=FIVE, metadata={"finalizers": ["bare", "example.com", "example.com/a"]}))
    api.patch(kind, "a", {"metadata": {"finalizers": ["bare", "other"]}})
    api.delete(kind, "a")
    api.patch(kind, "a", {"metadata": {"finalizers": None}})
    api.get(kind, "a")


@scenario()
def server_side_apply(api: Recorder) -> None:
    keyed = {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]}
    hoops = {"type": "array", "items": record(name=STRING, size=INTEGER) | {"required": ["name"]}} | keyed
    kind = define(api, version(spec=merged(SPEC, {"properties": {"hoops": hoops}}), subresources=WITH_STATUS))
    api.apply(kind, kind("a", spec=FIVE | {"hoops": [{"name": "top"}]}), "warp")
    api.apply(kind, kind("a", spec={"litres": 6}), "weft")
    api.apply(kind, kind("a", spec={"litres": 6, "hoops": [{"name": "low", "size": 2}]}), "weft", force=True)
    api.apply(kind, kind("a", status={"age": 1}), "warp", sub="status")
    api.apply(kind, kind("a", spec={"wood": "ash"}), "warp")
    api.apply(kind, kind("a", spec={"staves": 1}), "warp")


@scenario()
def scale(api: Recorder) -> None:
    paths = {"specReplicasPath": ".spec.size.n", "statusReplicasPath": ".status.n", "labelSelectorPath": ".status.pods"}
    kind = define(api, version(spec=ANYTHING, subresources=WITH_STATUS | {"scale": paths}))
    api.create(kind, kind("a", spec={}))
    api.get(kind, "a", sub="scale")
    api.patch(kind, "a", {"metadata": {"labels": {"a": "b"}}}, sub="scale")
    api.patch(kind, "a", {"spec": {"replicas": 2}}, sub="scale")
    api.patch(kind, "a", {"status": {"n": 1, "pods": "app=a"}}, sub="status")
    found = api.get(kind, "a", sub="scale").body
    api.replace(kind, found | {"spec": {"replicas": 3}}, sub="scale")
    api.replace(kind, found, sub="scale")
    api.replace(kind, found | {"metadata": {"name": "a"}, "spec": {"replicas": 4}}, sub="scale")
    api.patch(kind, "a", {"spec": {"replicas": -1}}, sub="scale")
    api.table(kind, "a", sub="scale")
    for size in (-1, 2**31, "two"):
        api.patch(kind, "a", {"spec": {"size": {"n": size}}})
    api.get(kind, "a")
    api.quiet.create(kind, kind("b", spec={"size": {"n": 1}}))
    api.kubectl("scale", f"{name_of(api)}/b", "--replicas=2")
    api.get(kind, "b")


@scenario()
def printer_columns(api: Recorder) -> None:
    paths = [
        ("string", '.status.conditions[?(@.type=="Ready")].status'),
        ("string", ".status.conditions[?(@.type == 'Full')].status"),
        ("string", ".status.conditions[*].type"),
        ("string", ".status.conditions[-1:].type"),
        ("string", ".status.conditions[0]"),
        ("string", r".metadata.labels.app\.kubernetes\.io/name"),
        ("string", r".metadata.labels['app\.kubernetes\.io/name']"),
        ("string", ".spec.missing"),
        ("date", ".metadata.creationTimestamp"),
        *((kind, f".spec.{name}") for kind in ("string", "integer", "number", "boolean", "date") for name in "ifbsl"),
    ]
    columns = [
        {"name": f"C{n}", "type": kind, "jsonPath": path, "priority": n % 2} for n, (kind, path) in enumerate(paths)
    ]
    kind = define(api, version(spec=ANYTHING, additionalPrinterColumns=columns), version("v2", ANYTHING, storage=False))
    spec = {"i": 3, "f": 2.5, "b": True, "s": "text", "l": ["a", 1]}
    status = {"conditions": [{"type": "Full", "status": "False"}, {"type": "Ready", "status": "True"}]}
    api.quiet.create(kind, kind("a", spec=spec, status=status, metadata={"labels": {"app.kubernetes.io/name": "x"}}))
    api.quiet.create(kind, kind("b"))
    api.table(kind, query={"includeObject": "None"})


@scenario()
def selectable_fields(api: Recorder) -> None:
    kind = define(api, version(selectableFields=[{"jsonPath": ".spec.wood"}, {"jsonPath": ".spec.litres"}]))
    api.quiet.create(kind, kind("a", spec=FIVE))
    api.quiet.create(kind, kind("b", spec={"litres": 6, "wood": "ash"}))
    for fields in ("spec.wood=oak", "spec.litres!=5,metadata.name=b", "spec.hoops=1"):
        api.list(kind, fields=fields)
    api.table(kind)
    with api.watch(kind, fields="spec.wood=oak") as watch:
        api.quiet.patch(kind, "a", {"spec": {"litres": 7}})
        api.quiet.patch(kind, "b", {"spec": {"litres": 8}})
        api.quiet.patch(kind, "a", {"spec": {"wood": "elm"}})
        api.quiet.patch(kind, "b", {"spec": {"wood": "oak"}})
        api.quiet.delete(kind, "b")
        watch.until_event("DELETED", "b")


@scenario()
def a_changed_schema_ends_watches_and_shows_on_read(api: Recorder) -> None:
    kind = define(api, version(spec=record(litres=INTEGER, hoops=INTEGER)))
    api.quiet.create(kind, kind("a", spec=FIVE | {"hoops": 3}))
    with api.watch(kind) as watch:
        api.quiet.patch(CRDS, name_of(api), {"spec": {"versions": [version()]}})
        watch.until_closed()
    api.get(kind, "a")
    api.patch(kind, "a", {"metadata": {"labels": {"a": "b"}}})


@scenario()
def kubectl_applies_lists_and_refuses_unknown_fields(api: Recorder) -> None:
    short = api.unique("ck")
    kind = define(api, names={"shortNames": [short], "categories": [api.unique("cellar")]})
    api.wait_until(lambda: answers(api, f"/openapi/v3/apis/{kind.api_version}"), "OpenAPI")
    for spec in (FIVE | {"hoops": 1}, FIVE, {"litres": 6}):
        api.kubectl("apply", "-f", "-", stdin=kind("a", spec=spec))
    api.kubectl("get", api.unique("cellar"), "-o", "name")
    api.kubectl("delete", short, "a")
