"""The definition that these scenarios vary."""

from typing import Any

from conformance.client import Obj, Refused
from conformance.harness import Kind, Recorder
from conformance.harness.kinds import CRDS

INTEGER, STRING = {"type": "integer"}, {"type": "string"}
ANYTHING = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
WITH_STATUS: Obj = {"status": {}}


def record(**properties: Obj) -> Obj:
    return {"type": "object", "properties": properties}


SPEC = record(litres=INTEGER | {"minimum": 1}, wood=STRING | {"default": "oak"}) | {"required": ["litres"]}


def version(name: str = "v1", spec: Obj = SPEC, *, storage: bool = True, **more: Any) -> Obj:
    schema = {"openAPIV3Schema": record(spec=spec, status=ANYTHING)}
    return {"name": name, "served": True, "storage": storage, "schema": schema} | more


def group_of(api: Recorder) -> str:
    return f"{api.unique('cellar')}.example.com"


def definition(api: Recorder, *versions: Obj, names: Obj | None = None, **more: Any) -> Obj:
    names = {"kind": "Cask", "plural": "casks"} | (names or {})
    spec = {"group": group_of(api), "scope": "Namespaced", "names": names, "versions": list(versions) or [version()]}
    spec |= more
    return CRDS(f"{names['plural']}.{spec['group']}", spec=spec)


def name_of(api: Recorder) -> str:
    return f"casks.{group_of(api)}"


def casks(api: Recorder, in_version: str = "v1", namespaced: bool = True) -> Kind:
    return Kind(f"{group_of(api)}/{in_version}", "Cask", "casks", namespaced)


def has(kind: str, reason: str) -> Any:
    return lambda crd: any(
        (each["type"], each["reason"]) == (kind, reason) for each in crd["status"]["conditions"] or ()
    )


ESTABLISHED = has("Established", "InitialNamesAccepted")


def answers(api: Recorder, path: str) -> Obj | None:
    """Unrecorded: the body, or None for a refusal."""
    try:
        body: Obj = api.quiet.request("GET", path).body
    except Refused:
        return None
    return body


def define(api: Recorder, *versions: Obj, **more: Any) -> Kind:
    """Returns the kind in its first version, once that is served."""
    crd = api.quiet.create(CRDS, definition(api, *versions, **more)).body
    api.wait(CRDS, name_of(api), ESTABLISHED)
    return api.wait_served(casks(api, crd["spec"]["versions"][0]["name"], crd["spec"]["scope"] == "Namespaced"))
