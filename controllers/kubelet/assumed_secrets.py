"""`--assume secrets`: a pod starts although a Secret, or a key of one, is missing. Nothing is stored."""

from collections.abc import Iterator

from fakeapi.meta.objects import Obj, name_of, namespace_of
from fakeapi.rest.assumptions import Assumptions


def with_assumed_keys(stored: Obj | None, name: str, pod: Obj, assumptions: Assumptions) -> Obj | None:
    """Returns the Secret with all that the pod needs, if that may be assumed. An assumed key is empty."""
    if not (needs := [keys for needed, keys in _needs(pod["spec"]) if needed == name]):
        return stored
    data = (stored or {}).get("data", {})
    missing = sorted({key for keys in needs for key in keys}.difference(data))
    if stored is not None and not missing:
        return stored
    state = "exists" if stored is None else f"has {', '.join(missing)}"
    if not assumptions.make("secrets", f"the Secret {namespace_of(pod)}/{name} {state}, for pod/{name_of(pod)}"):
        return stored
    empty = {"kind": "Secret", "metadata": {"name": name, "namespace": namespace_of(pod)}, "type": "Opaque"}
    return (stored or empty) | {"data": data | dict.fromkeys(missing, "")}


def _needs(spec: Obj) -> Iterator[tuple[str, list[str]]]:
    """Yields each Secret that is not optional, with the keys that are named."""
    references = [
        source.get("secret")
        for volume in spec.get("volumes", ())
        for source in volume.get("projected", {}).get("sources") or (volume,)
    ]
    for container in (*spec.get("initContainers", ()), *spec["containers"]):
        references += [source.get("secretRef") for source in container.get("envFrom", ())]
        references += [variable.get("valueFrom", {}).get("secretKeyRef") for variable in container.get("env", ())]
    for each in references:
        if each is not None and not each.get("optional"):
            keys = [item["key"] for item in (each, *each.get("items", ())) if "key" in item]
            yield each.get("secretName") or each.get("name", ""), keys
