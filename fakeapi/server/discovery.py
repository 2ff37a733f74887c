"""Discovery, in its aggregated form and as a document for each group and version.

Upstream: k8s.io/apiserver/pkg/endpoints/discovery.
"""

from collections.abc import Iterable

from fakeapi.meta.objects import Obj, put
from fakeapi.rest.interfaces import Resource, Subresource

AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"


class Discovery:
    def __init__(self, resources: Iterable[Resource]) -> None:
        self.groups: dict[str, dict[str, list[Resource]]] = {}
        """By group, then by API version."""
        for resource in sorted(resources, key=lambda each: (each.priority, each.plural)):
            self.groups.setdefault(resource.group, {}).setdefault(resource.api_version, []).append(resource)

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
            for sub in _subresources(resource):
                nested = entry | {"name": f"{resource.plural}/{sub.name}", "singularName": "", "verbs": sub.verbs}
                entries.append(
                    nested | {name: part for name, part in _response_kind(resource, sub, brief=True).items() if part}
                )
        head = {"kind": "APIResourceList"} | ({} if api_version == "v1" else {"apiVersion": "v1"})
        return head | {"groupVersion": api_version, "resources": entries} if entries else None

    def aggregated(self, *, core: bool) -> Obj:
        items = [
            {
                "metadata": {"name": name} if name else {},
                "versions": [
                    {"version": served[0].version, "resources": list(map(_aggregated, served)), "freshness": "Current"}
                    for served in versions.values()
                ],
            }
            for name, versions in self.groups.items()
            if bool(name) != core
        ]
        return {"kind": "APIGroupDiscoveryList", "apiVersion": "apidiscovery.k8s.io/v2", "metadata": {}, "items": items}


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
