"""Discovery, in its aggregated form and as a document for each group and version.

Upstream: k8s.io/apiserver/pkg/endpoints/discovery.
"""

import base64
import hashlib
from collections.abc import Iterable, Mapping

from fakeapi.meta.objects import Obj, put
from fakeapi.rest.interfaces import Resource, Subresource
from fakeapi.rest.served import version_rank

AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
# Where Kubernetes 1.34 stores a kind, or all kinds of an API version, in another version than the one that it serves.
_STORED_AS = {
    "autoscaling/v1": "autoscaling/v2",
    "events.k8s.io/v1": "v1",
    "apiextensions.k8s.io/v1": "apiextensions.k8s.io/v1beta1",
    "resource.k8s.io/v1": "resource.k8s.io/v1beta2",
    "VolumeAttributesClass": "storage.k8s.io/v1beta1",
}


class Discovery:
    def __init__(self, resources: Iterable[Resource], delegated: Iterable[str] = ()) -> None:
        """`delegated` are the API versions that APIServices hand to other servers."""
        self.groups: dict[str, dict[str, list[Resource]]] = {}
        """By group, then by API version."""
        for resource in sorted(resources, key=lambda each: (each.priority, each.plural)):
            self.groups.setdefault(resource.group, {}).setdefault(resource.api_version, []).append(resource)
        for api_version in sorted(
            delegated, key=lambda each: (each.partition("/")[0], version_rank(each.partition("/")[2]))
        ):
            self.groups.setdefault(api_version.rpartition("/")[0], {}).setdefault(api_version, [])

    def resources(self, api_version: str) -> list[Resource]:
        return self.groups.get(api_version.rpartition("/")[0], {}).get(api_version, [])

    def core_versions(self, address: str) -> Obj:
        addresses = [{"clientCIDR": "0.0.0.0/0", "serverAddress": address}]
        return {"kind": "APIVersions", "versions": ["v1"], "serverAddressByClientCIDRs": addresses}

    def group_list(self) -> Obj:
        return {
            "kind": "APIGroupList",
            "apiVersion": "v1",
            "groups": [self._group(name) for name in self.groups if name],
        }

    def group(self, name: str) -> Obj | None:
        return {"kind": "APIGroup", "apiVersion": "v1"} | self._group(name) if name in self.groups else None

    def _group(self, name: str) -> Obj:
        versions = [{"groupVersion": each, "version": each.rpartition("/")[2]} for each in self.groups[name]]
        return {"name": name, "versions": versions, "preferredVersion": versions[0]}

    def resource_list(self, api_version: str) -> Obj | None:
        entries = []
        for resource in self.resources(api_version):
            entry: Obj = {"name": resource.plural, "singularName": resource.singular, "namespaced": resource.namespaced}
            entries.append(
                entry | {"kind": resource.kind, "verbs": resource.listed_verbs or resource.verbs} | _aliases(resource)
            )
            put(entries[-1], "storageVersionHash", _storage_version_hash(resource))
            for sub in _subresources(resource):
                nested = entry | {"name": f"{resource.plural}/{sub.name}", "singularName": "", "verbs": sub.verbs}
                entries.append(
                    nested | {name: part for name, part in _response_kind(resource, sub, brief=True).items() if part}
                )
        head = {"kind": "APIResourceList"} | ({} if api_version == "v1" else {"apiVersion": "v1"})
        return head | {"groupVersion": api_version, "resources": entries} if entries else None

    def aggregated(self, delegated: Mapping[str, list[Obj] | None], *, core: bool) -> Obj:
        """`delegated` has the resources of other servers' API versions, or None for those that do not answer."""
        items = [
            {
                "metadata": {"name": name} if name else {},
                "versions": [
                    _version(api_version, delegated.get(api_version, list(map(_aggregated, served))))
                    for api_version, served in versions.items()
                ],
            }
            for name, versions in self.groups.items()
            if bool(name) != core
        ]
        return {"kind": "APIGroupDiscoveryList", "apiVersion": "apidiscovery.k8s.io/v2", "metadata": {}, "items": items}


def _version(api_version: str, resources: list[Obj] | None) -> Obj:
    entry: Obj = {"version": api_version.rpartition("/")[2]}
    put(entry, "resources", resources)
    return entry | {"freshness": "Stale" if resources is None else "Current"}


def _storage_version_hash(resource: Resource) -> str:
    """OpenShift's own API server publishes none."""
    if "watch" not in resource.verbs or (resource.strategy.built_in and resource.group.endswith(".openshift.io")):
        return ""
    if resource.strategy.built_in:
        stored_as = _STORED_AS.get(resource.kind) or _STORED_AS.get(resource.api_version, resource.api_version)
    else:
        stored_as = (resource.conversion and resource.conversion.storage_version) or resource.api_version
    group, _, version = stored_as.rpartition("/")
    return base64.b64encode(hashlib.sha256(f"{group}/{version}/{resource.kind}".encode()).digest()[:8]).decode()


def aggregated_from(listed: list[Obj]) -> list[Obj]:
    """Returns the entries of another server's APIResourceList in their aggregated form."""
    entries: dict[str, Obj] = {}
    for each in sorted(listed, key=lambda each: "/" in each["name"]):
        plural, _, sub = each["name"].partition("/")
        kind = {"group": each.get("group", ""), "version": each.get("version", ""), "kind": each["kind"]}
        answers = {"responseKind": kind, "verbs": each["verbs"]}
        scope = "Namespaced" if each["namespaced"] else "Cluster"
        entry = entries.setdefault(plural, {"resource": plural, "scope": scope, "singularResource": "", "verbs": []})
        if sub:
            entry.setdefault("subresources", []).append({"subresource": sub} | answers)
        else:
            entry |= answers | {"singularResource": each.get("singularName", "")}
            entry |= {name: each[name] for name in ("shortNames", "categories") if each.get(name)}
    return list(entries.values())


def _subresources(resource: Resource) -> list[Subresource]:
    declared = list(resource.subresources)
    return sorted(declared, key=lambda sub: sub.name) if resource.strategy.built_in else declared


def _aliases(resource: Resource) -> Obj:
    aliases: Obj = {}
    put(aliases, "shortNames", resource.short_names)
    put(aliases, "categories", resource.categories)
    return aliases


def _response_kind(resource: Resource, sub: Subresource | None = None, *, brief: bool = False) -> Obj:
    """A built-in kind names a group and version only where they are not its own, and so does any if `brief`."""
    api_version = (sub and sub.api_version) or resource.api_version
    implied = api_version == resource.api_version and (brief or resource.strategy.built_in)
    group, _, version = ("" if implied else api_version).rpartition("/")
    return {"group": group, "version": version, "kind": (sub and sub.kind) or resource.kind}


def _aggregated(resource: Resource) -> Obj:
    entry: Obj = {
        "resource": resource.plural,
        "responseKind": _response_kind(resource),
        "scope": "Namespaced" if resource.namespaced else "Cluster",
        "singularResource": resource.singular,
        "verbs": resource.listed_verbs or resource.verbs,
    }
    subresources = [
        {"subresource": sub.name, "responseKind": _response_kind(resource, sub), "verbs": sub.verbs}
        for sub in _subresources(resource)
    ]
    put(entry, "subresources", subresources)
    return entry | _aliases(resource)
