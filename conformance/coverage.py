"""Writes docs/resources.md from the code: `python -m conformance.coverage`."""

import inspect
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from conformance.harness.runner import play_on_fake
from conformance.harness.scenario import discover
from fakeapi.cluster.control_plane import installed_controllers
from fakeapi.resources.install import declared
from fakeapi.resources.unenforced import InertStrategy
from fakeapi.rest.interfaces import Resource
from fakeapi.runtime.dormant import loaded
from fakeapi.server import request_info

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "resources.md"
RECORDINGS = ROOT / "tests" / "openshift" / "recordings"

_HEAD = """\
# Resources

Every resource that fakeapi serves. `make coverage` writes this page from the code and the scenarios, and a test keeps
it current.

- **Compared**: the verbs and subresources of the requests whose answers [scenarios](conformance.md) compare with a
  real control plane's. "All verbs" means {verbs}.
  "Recordings" means that the kind shows in `tests/openshift/recordings/`.
- **Simulated**: the controllers that reconcile the resource, by the names that `--disable-controller` takes, and what
  has code of its own in place of plain storage.
- **Only stored** marks a kind that is checked and kept, and warns that it has no effect. A kind with a dash has no
  controller of its own, but others may read it, as the kubelet reads a ConfigMap.
"""
_VERBS = ("create", "get", "list", "watch", "update", "patch", "apply", "delete", "deletecollection")


def _topics(requests: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    """The verbs and subresources that were asked of each resource, by its name."""
    topics = defaultdict(set)
    for method, path in requests:
        parts = [part for part in path.partition("?")[0].split("/") if part]
        info = request_info.parse(
            {"WATCH": "GET", "APPLY": "PATCH"}.get(method, method), parts, watch=method == "WATCH"
        )
        if info is not None and info.verb:
            verb = "apply" if method == "APPLY" else info.verb
            topics[f"{info.plural}.{info.group}".removesuffix(".")].add(info.subresource or verb)
    return topics


def _is_openshift(resource: Resource) -> bool:
    return resource.group.endswith(".openshift.io")


def _compared(resource: Resource, topics: set[str], recorded: str) -> str:
    if _is_openshift(resource):
        as_object = rf'"kind": ?"{resource.kind}"|kind: {resource.kind}\b'
        by_name = rf"\b(?:{resource.singular}|{resource.plural})\.{re.escape(resource.group)}"
        shared = resource.kind.endswith(("Role", "RoleBinding", "Review"))  # Kubernetes has kinds of these names too
        return "recordings" if re.search(by_name if shared else f"{as_object}|{by_name}", recorded) else "-"
    topics = topics & {*resource.verbs, *resource.subresource, "apply"}
    if topics.issuperset(_VERBS):
        return ", ".join(["all verbs", *sorted(topics.difference(_VERBS))])
    return ", ".join(sorted(topics)) or "-"


def _simulated(resource: Resource) -> str:
    controllers = (each for each in map(loaded, installed_controllers()) if hasattr(each, "resource"))
    parts = [
        "own storage" if resource.storage else "",
        _listed("controllers", sorted(each.name for each in controllers if each.resource.name == resource.name)),
        _listed("subresources", sorted(sub.name for sub in resource.subresources if sub.storage)),
        "only stored" if _is_only_stored(resource) else "",
    ]
    return "; ".join(filter(None, parts)) or "-"


def _is_only_stored(resource: Resource) -> bool:
    """Whether its strategy tells clients so. Some kinds have words of their own for it, and all start alike."""
    strategy = resource.strategy
    return isinstance(strategy, InertStrategy) or "fakeapi stores " in inspect.getsource(strategy.warnings)


def _listed(title: str, names: Iterable[str]) -> str:
    shown = ", ".join(f"`{name}`" for name in names)
    return shown and f"{title}: {shown}"


def page(requests: Iterable[tuple[str, str]]) -> str:
    resources = declared(openshift=True).resources
    topics = _topics(requests)
    recorded = "".join(path.read_text() for path in sorted(RECORDINGS.glob("*.txt")))
    groups: dict[str, dict[str, list[Resource]]] = defaultdict(lambda: defaultdict(list))
    for resource in sorted(resources, key=lambda each: (_is_openshift(each), each.group, each.plural, each.version)):
        groups[resource.group][resource.plural].append(resource)
    lines = [_HEAD.format(verbs=", ".join(_VERBS))]
    for group, plurals in groups.items():
        lines += [f"## {group or 'Core'}", "", "| Resource | Compared | Simulated |", "| --- | --- | --- |"]
        for plural, versions in plurals.items():
            newest, shown = versions[-1], ", ".join(each.version for each in versions)
            compared = _compared(newest, topics[newest.name], recorded)
            lines.append(f"| `{plural}` ({shown}) | {compared} | {_simulated(newest)} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(request for scenario in discover() for request in play_on_fake(scenario).requests))
