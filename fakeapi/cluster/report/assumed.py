"""The containers whose success was assumed, because the shell could not follow them. The kubelet notes why."""

from collections.abc import Iterator

from fakeapi.meta.objects import Obj, name_of, uid_of
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.core.pod.streams import containers_of
from fakeapi.rest.interfaces import Registry

_BUSY = "its script never waits, and runs for ever"


def reasons(registry: Registry, obj: Obj) -> dict[str, str]:
    """Returns the reason for each such container of a pod, by its name, and nothing for any other object."""
    notes = registry.store.notes.get(uid_of(obj))
    if not notes or (obj["apiVersion"], obj["kind"]) != ("v1", "Pod"):
        return {}
    records = {each["name"]: notes.get(f"container/{each['name']}", {}) for each in containers_of(obj)}
    whys = {name: _BUSY if record.get("busy") else record.get("assumed") for name, record in records.items()}
    return {name: why for name, why in whys.items() if why}


def lines(registry: Registry) -> Iterator[str]:
    """Yields one line for all the pods whose containers have the same name and reason."""
    alike: dict[tuple[str, str], list[str]] = {}
    for row in registry.table(PODS).rows.values():
        for finding in reasons(registry, row.obj).items():
            alike.setdefault(finding, []).append(name_of(row.obj))
    for (container, why), (first, *others) in alike.items():
        yield f"pod/{first}{f' and {len(others)} more' if others else ''}, container {container}: {why}"
