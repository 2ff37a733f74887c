"""The pods behind a Service: what the Endpoints and EndpointSlice controllers share.

Upstream: k8s.io/endpointslice/util.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from typing import NamedTuple

from fakeapi.helpers.pod_state import is_finished, is_ready
from fakeapi.meta import addresses, conditions, selectors
from fakeapi.meta.objects import Key, Obj, is_terminating, key_of, labels_of, name_of, namespace_of, uid_of, without
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.core.service.service import SERVICES
from fakeapi.resources.core.service.service_types import has_cluster_ip, is_headless
from fakeapi.runtime.context import Context
from fakeapi.runtime.controller import Controller

from .ports import Ports, ports_of

TRIGGER_TIME = "endpoints.kubernetes.io/last-change-trigger-time"
HEADLESS = "service.kubernetes.io/headless"


class Backend(NamedTuple):
    """What a Service sees of a pod that has an address."""

    ip: str
    ready: bool
    terminating: bool
    ports: Ports
    identity: Obj
    """The fields that an address of an Endpoints and an endpoint of a slice have in common."""


def selects_pods(service: Obj) -> bool:
    return "selector" in service["spec"] and has_cluster_ip(service["spec"])


def inherited_labels(service: Obj) -> dict[str, str]:
    labels = without(labels_of(service), HEADLESS)
    return labels | {HEADLESS: ""} if is_headless(service["spec"]) else labels


def _by_selector(service: Obj) -> Collection[Hashable]:
    """An index: under the namespace and the whole selector."""
    if not selects_pods(service):
        return ()
    return [(namespace_of(service), frozenset(service["spec"]["selector"].items()))]


def backend_of(service: Obj, pod: Obj) -> Backend | None:
    status, spec = pod["status"], pod["spec"]
    ips = (each["ip"] for each in status.get("podIPs") or [{"ip": status.get("podIP", "")}])
    if is_finished(pod) or (ip := next((ip for ip in ips if addresses.family(ip) == "IPv4"), None)) is None:
        return None
    target = {"kind": "Pod", "namespace": namespace_of(pod), "name": name_of(pod), "uid": uid_of(pod)}
    identity: Obj = {"targetRef": target}
    if "nodeName" in spec:
        identity["nodeName"] = spec["nodeName"]
    if "hostname" in spec and spec.get("subdomain") == name_of(service):
        identity["hostname"] = spec["hostname"]
    return Backend(str(addresses.parse(ip)), is_ready(pod), is_terminating(pod), ports_of(service, pod), identity)


def _visible(pod: Obj | None) -> object:
    """All that can change in a pod and matters to a Service. None while it is no backend."""
    if pod is None or "podIP" not in pod["status"] or is_finished(pod):
        return None
    return pod["status"]["podIP"], is_ready(pod), is_terminating(pod), labels_of(pod)


class _Seen(NamedTuple):
    pod: Obj
    backend: Backend | None
    since: str


class BackendController(Controller):
    """Reconciles a Service whenever it, or a pod that it selects, changes."""

    resource = SERVICES

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._services = self.api.table(SERVICES)
        # By namespace, the sets of keys that selectors use. There are few, however many Services there are.
        self._shapes: dict[str, Counter[frozenset[str]]] = {}
        self._watches_pods = False
        self._seen: dict[Key, tuple[Obj, dict[str, _Seen]]] = {}

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        for service, step in ((new, 1), (old, -1)):
            if service is not None and selects_pods(service):
                namespace = namespace_of(service)
                shapes = self._shapes.pop(namespace, Counter())
                shapes[frozenset(service["spec"]["selector"])] += step
                if shapes := +shapes:
                    self._shapes[namespace] = shapes
        if self._shapes and not self._watches_pods:
            self._watches_pods = True
            self.watch(PODS, self._services_of, replay=False)
        if new is None and old is not None:
            self._seen.pop(key_of(old), None)
        return super().own_key(old, new)

    def _services_of(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        pod = new or old
        if pod is None or namespace_of(pod) not in self._shapes or _visible(old) == _visible(new):
            return ()
        return [key for each in (old, new) if each is not None for key in self.selecting(each)]

    def selecting(self, pod: Obj) -> list[Key]:
        namespace, labels = namespace_of(pod), labels_of(pod)
        keys: list[Key] = []
        for shape in self._shapes.get(namespace, ()):
            selector = frozenset((name, labels.get(name)) for name in shape)
            keys += self._services.bucket(_by_selector, (namespace, selector))
        return keys

    def survey(self, service: Obj) -> tuple[list[Backend], dict[str, str]]:
        """The backends, and the annotation that dates the earliest change of readiness since the last survey."""
        key, selector = key_of(service), selectors.of_labels(service["spec"]["selector"])
        last_service, before = self._seen.get(key, (None, {}))
        seen: dict[str, _Seen] = {}
        changes = []
        for pod in self.api.select(PODS, key[0], selector):
            now = earlier = before.get(uid := uid_of(pod))
            if now is None or now.pod is not pod or last_service is not service:
                since = (conditions.of(pod, "Ready") or {}).get("lastTransitionTime") or ""
                now = _Seen(pod, backend_of(service, pod), since)
                if since > (earlier.since if earlier else ""):
                    changes.append(since)
            seen[uid] = now
        self._seen[key] = service, seen
        trigger = min(changes, default=None) if last_service else service["metadata"]["creationTimestamp"]
        return [each.backend for each in seen.values() if each.backend], {TRIGGER_TIME: trigger} if trigger else {}
