"""Writes manifests as `kubectl apply` does, so that either can take over from the other."""

from collections.abc import Sequence

import orjson

from fakeapi.meta import errors, last_applied
from fakeapi.meta.errors import ApiError
from fakeapi.meta.last_applied import LAST_APPLIED
from fakeapi.meta.objects import Obj, annotations_of, dig, merged, name_of
from fakeapi.rest.interfaces import Call, Registry
from fakeapi.rest.options import Response
from fakeapi.schema.model import ANY
from fakeapi.schema.patch.strategic import apply_patch
from fakeapi.schema.patch.three_way import patch_for

from ..control_plane import ControlPlane
from . import dump
from .manifests import Manifest

MANAGER = "kubectl-client-side-apply"

_DEFINITION = ("apiextensions.k8s.io/v1", "CustomResourceDefinition")
_FOUNDATIONS = (
    ("fakeapi.test/v1", "PodBehavior"),
    ("v1", "Namespace"),
    ("project.openshift.io/v1", "Project"),
    ("project.openshift.io/v1", "ProjectRequest"),
    _DEFINITION,
)
"""What other objects rest on. These are written first, wherever they stand."""


async def apply_all(plane: ControlPlane, manifests: Sequence[Manifest], namespace: str | None) -> list[str]:
    """Returns the warnings about what is not simulated. It stops at the first error, and earlier writes stay."""
    await plane.settle()
    _check(plane.registry, manifests, namespace)
    dumped: list[Manifest] = []
    written: list[Manifest] = []
    for manifest in manifests:
        (dumped if dump.is_dumped(plane.registry, manifest) else written).append(manifest)
    first = [manifest for kind in _FOUNDATIONS for manifest in written if _type_of(manifest) == kind]
    rest = [manifest for manifest in written if _type_of(manifest) not in _FOUNDATIONS]
    warnings = await _apply_each(plane, first, namespace or "default")
    if dumped:
        present = await dump.take_in(plane.registry, dumped, namespace or "default", warnings)
        warnings += await _apply_each(plane, present, namespace or "default")
        await plane.settle()
    return warnings + await _apply_each(plane, rest, namespace or "default")


async def _apply_each(plane: ControlPlane, manifests: Sequence[Manifest], namespace: str) -> list[str]:
    warnings: list[str] = []
    for manifest in manifests:
        with manifest.reporting(warnings) as response:
            await _apply(plane.registry, manifest, namespace, response)
    if manifests:
        await plane.settle()
    return warnings


def _type_of(manifest: Manifest) -> tuple[str, str]:
    return manifest.obj["apiVersion"], manifest.obj["kind"]


def _check(registry: Registry, manifests: Sequence[Manifest], namespace: str | None) -> None:
    """Finds, before anything is written, the manifests that have no place to go."""
    specs = [manifest.obj.get("spec") for manifest in manifests if _type_of(manifest) == _DEFINITION]
    defined = [(dig(spec, "group"), dig(spec, "names", "kind")) for spec in specs]
    for manifest in manifests:
        api_version, kind = _type_of(manifest)
        resource = registry.resources.of_kind(api_version, kind)
        if resource is None and (api_version.rpartition("/")[0], kind) not in defined:
            raise ApiError(404, "NotFound", manifest.about(_no_match(api_version, kind)))
        own = manifest.obj["metadata"].get("namespace")
        if namespace and own and own != namespace and (resource is None or resource.namespaced):
            mismatch = f'the namespace from the provided object "{own}" does not match the namespace "{namespace}"'
            raise ValueError(manifest.about(mismatch))


def _no_match(api_version: str, kind: str) -> str:
    return f'no matches for kind "{kind}" in version "{api_version}"'


async def _apply(registry: Registry, manifest: Manifest, default_namespace: str, response: Response) -> None:
    if (resource := registry.resources.of_kind(*_type_of(manifest))) is None:
        raise ApiError(404, "NotFound", _no_match(*_type_of(manifest)))
    namespace = (manifest.obj["metadata"].get("namespace") or default_namespace) if resource.namespaced else ""
    wanted = _annotated(manifest.obj, namespace)
    call = Call(registry, "get", resource, namespace, name_of(wanted), manager=MANAGER, validation="Strict")
    call = call._replace(verb="patch" if await _exists(call) else "create", response=response)
    if call.verb not in resource.verbs:
        raise errors.method_not_allowed()
    if call.verb == "patch":
        await registry.modify(call, lambda live: _updated(call, wanted, live))
    else:
        wanted["metadata"].pop("resourceVersion", None)
        await registry.create(call, wanted)


async def _exists(call: Call) -> bool:
    if "get" not in call.resource.verbs:
        return False
    try:
        await call.registry.get(call)
    except ApiError as error:
        if error.code != 404:
            raise
        return False
    return True


def _annotated(obj: Obj, namespace: str) -> Obj:
    """In its namespace, and with the record of itself that the next apply compares with."""
    meta = {name: value for name, value in obj["metadata"].items() if name != "namespace"}
    meta |= {"namespace": namespace} if namespace else {}
    annotations = meta.get("annotations") or {}
    annotations = annotations | {
        LAST_APPLIED: last_applied.encode(obj | {"metadata": meta | {"annotations": annotations}})
    }
    return obj | {"metadata": meta | {"annotations": annotations}}


def _updated(call: Call, wanted: Obj, live: Obj) -> Obj:
    try:
        applied = orjson.loads(annotations_of(live).get(LAST_APPLIED) or "{}")
    except ValueError:
        applied = None
    if not isinstance(applied, dict):
        raise errors.bad_request(f"the annotation {LAST_APPLIED} of the live object is not a JSON object")
    if not call.resource.strategy.built_in:
        updated: Obj = merged(live, patch_for(ANY, applied, wanted, live))
        return updated
    try:
        updated = apply_patch(call.resource.schema, live, patch_for(call.resource.schema, applied, wanted, live))
    except ValueError as error:
        raise errors.bad_request(str(error)) from None
    return updated
