"""Takes in what `kubectl get -o yaml` printed on another cluster.

Such objects were admitted there. Here they are decoded and validated, and then stored all at once with their UIDs,
ages and status, so that no controller sees an owner without what it owns.
"""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import orjson

from fakeapi.meta import times
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Key, Obj, annotations_of, controller_of, dig, labels_of, merged, name_of, put, uid_of
from fakeapi.registry import decoding, writes
from fakeapi.resources.apiextensions.definition import DEFINITIONS
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.core.service import allocation, service_types
from fakeapi.resources.core.service.service import SERVICES
from fakeapi.resources.core.serviceaccount import SERVICE_ACCOUNTS
from fakeapi.rest.interfaces import Call, Registry

from . import placeholders
from .manifests import Manifest

log = logging.getLogger("fakeapi")

_SOURCE = "dump"
"""The note on an object that came from a dump: a digest of how it stood there."""
_BY_SERVER = ("uid", "resourceVersion", "creationTimestamp", "generation", "managedFields", "ownerReferences")
_OWN_KINDS = {
    "Node",
    "Pod",
    "APIService",
    "ServiceCIDR",
    "IPAddress",
    "Lease",
    "Event",
    "PriorityClass",
    "StorageClass",
}
_OWN_KEYS = {("default", "kubernetes"), ("kube-system", "extension-apiserver-authentication")}


class _Arrival(NamedTuple):
    call: Call
    obj: Obj
    digest: str = ""


def is_dumped(registry: Registry, manifest: Manifest) -> bool:
    """An object that was read from this very cluster is not: applying it is an ordinary update."""
    meta, store = manifest.obj["metadata"], registry.store
    if not all(isinstance(meta.get(name), str) and meta[name] for name in ("uid", "resourceVersion")):
        return False
    if (place := store.places.get(meta["uid"])) is None:
        return True
    live = place.table.rows[place.key].obj["metadata"]
    return _SOURCE in store.notes.get(meta["uid"], ()) and live["resourceVersion"] != meta["resourceVersion"]


async def take_in(
    registry: Registry, dumped: Sequence[Manifest], namespace: str, warnings: list[str]
) -> list[Manifest]:
    """Returns what is left to apply, because the cluster has objects of those names already."""
    definitions = [manifest for manifest in dumped if manifest.obj["kind"] == DEFINITIONS.kind]
    others = [manifest for manifest in dumped if manifest.obj["kind"] != DEFINITIONS.kind]
    return [
        *await _take_in(registry, definitions, namespace, warnings),
        *await _take_in(registry, others, namespace, warnings),
    ]


async def _take_in(
    registry: Registry, dumped: Sequence[Manifest], namespace: str, warnings: list[str]
) -> list[Manifest]:
    stored = {resource.table for resource in registry.resources.stored()}
    arrivals: dict[tuple[str, Key], _Arrival] = {}
    uids: set[str] = set()
    left = []
    for manifest in dumped:
        with manifest.reporting(warnings) as response:
            call = _call_for(registry, manifest.obj, namespace)._replace(response=response)
            if call.resource.table not in stored or "create" not in call.resource.verbs:
                log.warning("%s", manifest.about(f"left out, because a {call.resource.kind} is not stored"))
                continue
            digest = hashlib.sha256(orjson.dumps(manifest.obj)).hexdigest()
            if (present := call.table.find(call.key)) is not None:
                is_same = registry.store.notes.get(uid_of(present), {}).get(_SOURCE) == digest
                if not is_same and not _is_the_clusters_own(call, present):
                    left.append(manifest._replace(obj=_as_manifest(manifest.obj)))
            elif (call.resource.table, call.key) not in arrivals:
                obj = await _checked(call, manifest.obj)
                if uid_of(obj) in uids or uid_of(obj) in registry.store.places:  # a copy under another name
                    obj["metadata"]["uid"] = registry.entropy.uid()
                uids.add(uid_of(obj))
                arrivals[call.resource.table, call.key] = _Arrival(call, obj, digest)
    for obj in list(placeholders.needed_by([arrival.obj for arrival in arrivals.values()], registry)):
        call = _call_for(registry, obj, namespace)
        if call.key not in call.table.rows and (call.resource.table, call.key) not in arrivals:
            new = merged(obj, {"metadata": {"uid": registry.entropy.uid()}})
            arrivals[call.resource.table, call.key] = _Arrival(call, await _checked(call, new))
    for name in sorted({key[0] for _, key in arrivals} - {""}):
        if (NAMESPACES.table, ("", name)) not in arrivals and registry.find(NAMESPACES, ("", name)) is None:
            await registry.create(Call(registry, "create", NAMESPACES), {"metadata": {"name": name}})
    if registry.clock.frozen:  # a seeded clock may stand years before the dump was made
        moments = [moment for arrival in arrivals.values() for moment in _moments(arrival.obj)]
        registry.clock.set(max([registry.clock.now(), *moments]))
    _store(registry, arrivals)
    return left


def _moments(obj: Obj) -> Iterator[float]:
    yield times.parse(obj["metadata"]["creationTimestamp"])
    if obj["apiVersion"] == "v1" and obj["kind"] == "Pod":
        changes = (each.get("lastTransitionTime") for each in obj["status"].get("conditions", ()))
        yield from map(times.parse, filter(None, changes))


def _call_for(registry: Registry, obj: Obj, default_namespace: str) -> Call:
    if (resource := registry.resources.of_kind(obj["apiVersion"], obj["kind"])) is None:
        raise ApiError(404, "NotFound", f'no matches for kind "{obj["kind"]}" in version "{obj["apiVersion"]}"')
    namespace = (obj["metadata"].get("namespace") or default_namespace) if resource.namespaced else ""
    return Call(registry, "create", resource, namespace, name_of(obj), validation="Ignore")


def _is_the_clusters_own(call: Call, present: Obj) -> bool:
    """Whether it says something about this cluster, which another cluster's version of it must not overwrite."""
    return (
        call.resource.kind in _OWN_KINDS
        or call.key in _OWN_KEYS
        or call.name in ("kube-root-ca.crt", "openshift-service-ca.crt")
        or "kubernetes.io/bootstrapping" in labels_of(present)
        or controller_of(present) is not None
    )


def _as_manifest(obj: Obj) -> Obj:
    plain: Obj = merged(obj, {"metadata": dict.fromkeys(_BY_SERVER), "status": None})
    return _without_addresses(plain) if (obj["apiVersion"], obj["kind"]) == ("v1", "Service") else plain


def _without_addresses(service: Obj) -> Obj:
    spec = dict.fromkeys(() if dig(service, "spec", "clusterIP") == "None" else ("clusterIP", "clusterIPs"))
    if isinstance(ports := dig(service, "spec", "ports"), list):
        spec["ports"] = [merged(port, {"nodePort": None}) for port in ports]
    bare: Obj = merged(service, {"spec": spec | {"healthCheckNodePort": None}})
    return bare


async def _checked(call: Call, raw: Obj) -> Obj:
    if raw["kind"] == "ControllerRevision" and dig(raw, "data", "spec", "template", "metadata"):
        raw = merged(raw, {"data": {"spec": {"template": {"metadata": {"creationTimestamp": None}}}}})  # before 1.34
    return await writes.check_imported(call, decoding.from_body(call, raw))


def _store(registry: Registry, arrivals: dict[tuple[str, Key], _Arrival]) -> None:
    """In the order of their creation. Nothing else runs meanwhile."""

    def uid_at(table: str, key: Key) -> str | None:
        if (present := registry.store.table(table).find(key)) is not None:
            return uid_of(present)
        return uid_of(arrivals[table, key].obj) if (table, key) in arrivals else None

    def owners(call: Call, obj: Obj) -> Iterator[Obj]:
        """An owner that the dump lacks is forgotten, or the garbage collector would take the object."""
        for reference in obj["metadata"].get("ownerReferences", ()):
            if (kind := registry.resources.of_kind(reference["apiVersion"], reference["kind"])) is None:
                yield reference
            elif uid := uid_at(kind.table, (call.namespace if kind.namespaced else "", reference["name"])):
                yield reference | {"uid": uid}

    taken = {held for row in registry.table(SERVICES).rows.values() for held in _addresses(row.obj)}
    clashing = []
    for call, obj, digest in sorted(arrivals.values(), key=lambda each: each.obj["metadata"]["creationTimestamp"]):
        if call.key in call.table.rows:
            continue
        put(obj["metadata"], "ownerReferences", list(owners(call, obj)))
        if placeholders.ACCOUNT_UID in (annotations := annotations_of(obj)):
            account = call.namespace, annotations.get(placeholders.ACCOUNT_NAME, "")
            if uid := uid_at(SERVICE_ACCOUNTS.table, account):
                obj["metadata"]["annotations"] = {**annotations, placeholders.ACCOUNT_UID: uid}
        registry.store.notes[uid_of(obj)] = {_SOURCE: digest}
        if call.resource is SERVICES and not taken.isdisjoint(_addresses(obj)):
            clashing.append((call, _without_addresses(obj)))
        else:
            registry.store.put(call.table, call.key, obj, call.user)
    for call, service in clashing:
        allocation.allocate(service["spec"], {}, call)
        allocation.confirm(service["spec"], {}, call)
        registry.store.put(call.table, call.key, service, call.user)


def _addresses(service: Obj) -> set[object]:
    spec = service["spec"]
    return {spec.get("clusterIP"), spec.get("healthCheckNodePort"), *service_types.node_ports(spec)} - {None, "None"}
