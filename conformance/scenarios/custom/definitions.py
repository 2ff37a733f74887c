"""CustomResourceDefinitions themselves."""

from typing import Any

from conformance.client import Obj
from conformance.harness import Recorder, scenario
from conformance.harness.kinds import CRDS
from conformance.harness.manifests import merged

from .casks import (
    ANYTHING,
    ESTABLISHED,
    SPEC,
    STRING,
    WITH_STATUS,
    answers,
    define,
    definition,
    group_of,
    has,
    name_of,
    record,
    version,
)

DRY = {"dryRun": "All"}


def _try(api: Recorder, *versions: Obj, **more: Any) -> None:
    api.create(CRDS, definition(api, *versions, **more), query=DRY)


@scenario()
def a_definition_is_established_and_deleted_in_steps(api: Recorder) -> None:
    with api.watch(CRDS, fields=f"metadata.name={name_of(api)}") as watch:
        api.create(CRDS, definition(api) | {"status": {"storedVersions": ["v9"]}})
        api.wait(CRDS, name_of(api), ESTABLISHED)
        api.table(CRDS, name_of(api))
        api.delete(CRDS, name_of(api))
        watch.until_event("DELETED", name_of(api))


@scenario()
def invalid_names(api: Recorder) -> None:
    api.create(CRDS, CRDS("empty"), query=DRY)
    api.create(CRDS, definition(api) | {"metadata": {"name": "other"}}, query=DRY)
    for group in ("nodot", "Bad_.example.com"):
        _try(api, group=group)
    _try(api, scope="Galaxy")
    _try(api, names={"kind": "9", "singular": "A", "shortNames": ["_"], "categories": ["a.b"]})
    _try(api, names={"listKind": "Cask"})
    _try(api, preserveUnknownFields=True)


@scenario()
def invalid_versions(api: Recorder) -> None:
    _try(api, version("V1"))
    _try(api, version(storage=False))
    _try(api, version(), version())
    _try(api, {"name": "v1", "served": True, "storage": True})
    _try(api, version(deprecationWarning="old"))
    for warning in ("", "x" * 257, "a\nb"):
        _try(api, version(deprecated=True, deprecationWarning=warning))
    _try(api, version(spec={}))
    _try(api, version(), version("v2", {}, storage=False))
    _try(api, version(schema={"openAPIV3Schema": STRING}, subresources=WITH_STATUS))


@scenario()
def invalid_subresources_columns_and_selectable_fields(api: Recorder) -> None:
    for paths in (("", "", ""), ("spec.a", "status.a", "a"), (".status.a", ".spec.a", ".metadata.a")):
        scale = dict(zip(("specReplicasPath", "statusReplicasPath", "labelSelectorPath"), paths, strict=True))
        _try(api, version(subresources={"scale": scale}))
    columns = [{}, {"name": "A", "type": "text", "format": "odd", "jsonPath": "spec"}]
    _try(api, version(additionalPrinterColumns=columns))
    _try(api, version(), version("v2", storage=False, additionalPrinterColumns=columns))
    for path in ("", "spec", ".spec", ".spec.none", ".metadata.name", ".spec['wood']", ".spec.wood"):
        _try(api, version(selectableFields=[{"jsonPath": ".spec.wood"}, {"jsonPath": path}]))
    schemaless = version(schema=None, selectableFields=[{"jsonPath": ".spec.wood"}])
    _try(api, schemaless)
    _try(api, schemaless, version("v2", storage=False))
    nine = dict.fromkeys("abcdefghi", STRING)
    _try(api, version(spec=record(**nine), selectableFields=[{"jsonPath": f".spec.{name}"} for name in nine]))


@scenario()
def invalid_conversions(api: Recorder) -> None:
    config = {"service": {"namespace": "a", "name": "b"}}
    for strategy, webhook in (
        ("", None),
        ("Magic", None),
        ("Webhook", None),
        ("None", {"clientConfig": config, "conversionReviewVersions": ["v1"]}),
        ("Webhook", {"clientConfig": config, "conversionReviewVersions": ["v1"]}),
        ("Webhook", {"clientConfig": {}, "conversionReviewVersions": ["v2", "v2", "V"]}),
        ("Webhook", {"clientConfig": {"url": "http://127.0.0.1/?a"}, "conversionReviewVersions": ["v1"]}),
    ):
        _try(api, conversion={"strategy": strategy, "webhook": webhook})


@scenario()
def groups_of_the_kubernetes_project_need_approval(api: Recorder) -> None:
    crd = definition(api, group=f"{api.unique('cellar')}.k8s.io")
    api.create(CRDS, crd)
    for text in ("sure", "unapproved, a test"):
        api.create(CRDS, merged(crd, {"metadata": {"annotations": {"api-approved.kubernetes.io": text}}}))
    api.wait(CRDS, crd["metadata"]["name"], ESTABLISHED)
    found = api.wait(CRDS, crd["metadata"]["name"], lambda each: len(each["status"]["conditions"]) == 3)
    api.note("conditions", {each["type"]: each for each in found["status"]["conditions"]})


@scenario()
def updates_and_stored_versions(api: Recorder) -> None:
    define(api)
    name = name_of(api)
    api.replace(CRDS, definition(api))
    api.patch(CRDS, name, {"spec": {"scope": "Cluster", "names": {"kind": "Keg", "plural": "kegs"}, "group": "a.b"}})
    api.patch(CRDS, name, {"spec": {"versions": [version(storage=False), version("v2")]}})
    api.patch(CRDS, name, {"spec": {"versions": [version("v2")]}})
    api.patch(CRDS, name, {"status": {"storedVersions": ["v1"]}}, sub="status", query=DRY)
    api.patch(CRDS, name, {"status": {"storedVersions": ["v2"]}}, sub="status")
    api.patch(CRDS, name, {"spec": {"versions": [version("v2")]}})


@scenario()
def a_name_in_use_is_granted_when_it_comes_free(api: Recorder) -> None:
    define(api, names={"shortNames": ["ck", "cs"]})
    rival = api.create(CRDS, definition(api, names={"plural": "kegs", "kind": "Keg", "shortNames": ["ck", "cs"]})).body
    twin = api.create(CRDS, definition(api, names={"plural": "vats"})).body
    for crd in (rival, twin):
        api.note("refused", api.wait(CRDS, crd["metadata"]["name"], has("Established", "NotAccepted"))["status"])
    api.quiet.delete(CRDS, name_of(api))
    api.note("granted", api.wait(CRDS, rival["metadata"]["name"], ESTABLISHED)["status"])


@scenario()
def discovery_and_openapi(api: Recorder) -> None:
    scale = {"specReplicasPath": ".spec.litres", "statusReplicasPath": ".status.litres"}
    described = SPEC | {"description": "What it holds."}
    first = version("v1", described, subresources=WITH_STATUS | {"scale": scale})
    others = [version("v2beta1", storage=False), version("v3", storage=False, served=False)]
    kind = define(api, first, *others, names={"shortNames": ["ck"], "categories": ["cellar"]})
    api.request("GET", f"/apis/{group_of(api)}")
    listed = answers(api, f"/apis/{kind.api_version}") or {}
    api.note("resources", [each | {"storageVersionHash": None} for each in listed["resources"]])
    accept = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
    groups = api.quiet.request("GET", "/apis", headers={"Accept": accept}).body["items"]
    api.note("aggregated", [each for each in groups if each["metadata"]["name"] == group_of(api)])
    document = api.wait_until(lambda: answers(api, f"/openapi/v3/apis/{kind.api_version}"), "OpenAPI")
    schemas = document["components"]["schemas"]
    api.note("spec", {name: each["properties"]["spec"] for name, each in schemas.items() if name.endswith(".Cask")})
    api.kubectl("explain", "casks.spec", f"--api-version={kind.api_version}")


@scenario()
def deletion_waits_for_the_objects(api: Recorder) -> None:
    kind = define(api, version(spec=ANYTHING))
    api.quiet.create(kind, kind("plain"))
    api.quiet.create(kind, kind("held", metadata={"finalizers": ["example.com/hold"]}))
    api.delete(CRDS, name_of(api))
    api.wait_gone(kind, "plain")
    api.wait(kind, "held", lambda held: held["metadata"]["deletionTimestamp"])
    api.get(CRDS, name_of(api))
    api.create(kind, kind("late"))
    api.apply(kind, kind("late"), "cooper")
    api.note("verbs", (answers(api, f"/apis/{kind.api_version}") or {})["resources"][0]["verbs"])
    api.patch(kind, "held", {"metadata": {"finalizers": None}})
    api.wait_gone(CRDS, name_of(api))
    api.wait_until(lambda: answers(api, f"/apis/{kind.api_version}") is None, "discovery to forget it")
    api.list(kind)


@scenario()
def what_the_root_of_a_schema_may_say_beside_a_status(api: Recorder) -> None:
    formats = record(
        a=STRING | {"format": "odd"}, b={"type": "integer", "format": "int32"}, c=STRING | {"format": "uuid"}
    )
    _try(api, version(spec=formats))
    root = record(spec=ANYTHING) | {"anyOf": [{"required": ["spec"]}]}
    _try(api, version(schema={"openAPIV3Schema": root}))
    _try(api, version(schema={"openAPIV3Schema": root}, subresources=WITH_STATUS))
