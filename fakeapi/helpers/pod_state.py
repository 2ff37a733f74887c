"""What controllers and admission ask about a pod."""

from collections.abc import Collection, Hashable, Mapping

from fakeapi.meta import conditions, quantity, times
from fakeapi.meta.objects import NOTHING, Obj


def by_node(pod: Obj) -> Collection[Hashable]:
    """An index: under the name of its node, which is empty until it is scheduled."""
    return (pod["spec"].get("nodeName", ""),)


def is_ready(pod: Obj) -> bool:
    return conditions.is_true(pod, "Ready")


def ready_since(pod: Obj) -> float | None:
    """None if it is not ready, or does not say since when."""
    ready = conditions.of(pod, "Ready")
    if ready is None or ready["status"] != "True" or not ready.get("lastTransitionTime"):
        return None
    return times.parse(ready["lastTransitionTime"])


def is_available(pod: Obj, min_ready_seconds: int, now: float) -> bool:
    if not min_ready_seconds:
        return is_ready(pod)
    since = ready_since(pod)
    return since is not None and since + min_ready_seconds <= now


def is_finished(pod: Obj) -> bool:
    return pod["status"].get("phase") in ("Succeeded", "Failed")


def is_active(pod: Obj) -> bool:
    return "deletionTimestamp" not in pod["metadata"] and not is_finished(pod)


def is_sidecar(init_container: Obj) -> bool:
    return init_container.get("restartPolicy") == "Always"


def is_pod_level_resource(name: str) -> bool:
    """Whether `spec.resources` may name it."""
    return name in ("cpu", "memory") or name.startswith("hugepages-")


def requests_of(spec: Obj) -> dict[str, int]:
    """What the pod takes of a node, in thousandths by resource name."""
    total = _effective(spec, "requests")
    _add(total, spec.get("overhead", NOTHING))
    return total


def limits_of(spec: Obj) -> dict[str, int]:
    """In thousandths by resource name. Overhead adds only to a limit that is set."""
    total = _effective(spec, "limits")
    _add(total, {name: amount for name, amount in spec.get("overhead", NOTHING).items() if total.get(name)})
    return total


def containers_total(spec: Obj, section: str) -> dict[str, int]:
    """The most `requests` or `limits` in use at one time: an init container runs beside the sidecars before it."""
    total: dict[str, int] = {}
    peaks = []
    for container in spec.get("initContainers", ()):
        running = total if is_sidecar(container) else dict(total)
        _add(running, container.get("resources", NOTHING).get(section, NOTHING))
        peaks.append(running)
    for container in spec.get("containers") or ():
        _add(total, container.get("resources", NOTHING).get(section, NOTHING))
    for peak in peaks:
        total |= {name: max(amount, total.get(name, 0)) for name, amount in peak.items()}
    return total


def _effective(spec: Obj, section: str) -> dict[str, int]:
    total = containers_total(spec, section)
    for name, amount in spec.get("resources", NOTHING).get(section, NOTHING).items():
        if is_pod_level_resource(name):
            total[name] = quantity.millis(amount)
    return total


def _add(total: dict[str, int], amounts: Mapping[str, str]) -> None:
    for name, amount in amounts.items():
        total[name] = total.get(name, 0) + quantity.millis(amount)


def qos_class(spec: Obj) -> str:
    """Guaranteed needs CPU and memory limits everywhere, and requests that equal them."""
    holders = [spec] if "resources" in spec else [*(spec.get("containers") or ()), *spec.get("initContainers", ())]
    requests: dict[str, int] = {}
    limits: dict[str, int] = {}
    all_limited = True
    for holder in holders:
        requested, limited = (_compute(holder["resources"].get(part, NOTHING)) for part in ("requests", "limits"))
        _add(requests, requested)
        _add(limits, limited)
        all_limited = all_limited and len(limited) == 2
    if not requests and not limits:
        return "BestEffort"
    return "Guaranteed" if all_limited and requests == limits else "Burstable"


def _compute(amounts: Mapping[str, str]) -> dict[str, str]:
    return {name: amounts[name] for name in ("cpu", "memory") if name in amounts and quantity.millis(amounts[name]) > 0}
