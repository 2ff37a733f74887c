"""The HorizontalPodAutoscaler controller. The real one polls; this one looks when something has changed.

Upstream: pkg/controller/podautoscaler.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from fakeapi.meta import errors, selectors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Key, Obj, key_of, name_of, uid_of
from fakeapi.resources.apiextensions.definition import DEFINITIONS
from fakeapi.resources.autoscaling.hpa import HORIZONTAL_POD_AUTOSCALERS
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.metrics import usage
from fakeapi.resources.metrics.readings import GROUP, VERSION
from fakeapi.resources.simulation.matching import newest_first
from fakeapi.resources.simulation.podbehavior import POD_BEHAVIORS
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.served import version_rank
from fakeapi.runtime.context import Context
from fakeapi.runtime.controller import Controller
from fakeapi.store import indexes

from .behavior import History
from .decision import Decision, follow_metrics, keep_in_bounds, reject_selector
from .metrics import Observed
from .selectors import SelectorIndex

SYNC_PERIOD = 15


@dataclass
class _Memory:
    """As on a real cluster, a restart of the controller forgets this."""

    uid: str
    history: History = field(default_factory=lambda: History({}))
    has_seen_target: bool = False
    rests_until: float = 0
    sharing: Sequence[Key] = ()
    """The autoscalers that selected its pods at the last look, itself included."""
    unwatch_target: Callable[[], object] = lambda: None


class AutoscalerController(Controller):
    name = component = "horizontal-pod-autoscaler"
    resource = HORIZONTAL_POD_AUTOSCALERS

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._memories: dict[Key, _Memory] = {}
        self._selectors = SelectorIndex()
        self._due: set[Key] = set()

    def start(self) -> None:
        super().start()
        self.watch(PODS, lambda old, new: self._soon(self._selectors.on((old, new))))
        for concerns_all in (POD_BEHAVIORS, DEFINITIONS):
            self.watch(concerns_all, lambda old, new: self._soon(self._memories))
        self.context.cleanups[lambda: [memory.unwatch_target() for memory in self._memories.values()]] = None

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if new is None:
            return super().own_key(old, new)
        return self._soon([key_of(new)] if old is None or old["spec"] != new["spec"] else ())

    def _soon(self, keys: Iterable[Key]) -> tuple[()]:
        """Looks after a pause, so that one look covers a burst of changes. Leaves a watch nothing to queue."""
        if fresh := [key for key in keys if key not in self._due]:
            self._due.update(fresh)
            self.pause(SYNC_PERIOD, lambda: self._look_at(fresh))
        return ()

    def _look_at(self, keys: Iterable[Key]) -> None:
        for key in keys:
            self._due.discard(key)
            self.enqueue(key)

    async def reconcile(self, key: Key) -> None:
        hpa, now = self.api.find(self.resource, key), self.clock.now()
        if key in self._memories and (hpa is None or uid_of(hpa) != self._memories[key].uid):
            self._forget(key)
        if hpa is None:
            return
        memory = self._memories.setdefault(key, _Memory(uid_of(hpa)))
        if now < memory.rests_until:
            self.enqueue_at(key, memory.rests_until)
            return
        decision = Decision(dict(hpa["status"]), memory.history.at(now), now)
        try:
            await self._look(hpa, memory, decision)
        finally:
            memory.history = decision.history
            for reason, message in decision.warnings:
                self.events.warning(hpa, reason, message)
            if decision.again_at < math.inf:
                self.enqueue_at(key, decision.again_at)
        await self._report(hpa, decision)

    async def _look(self, hpa: Obj, memory: _Memory, decision: Decision) -> None:
        namespace, reference = key_of(hpa)[0], hpa["spec"]["scaleTargetRef"]
        try:
            target = self._scalable(reference)
            key = (namespace, reference["name"])
            memory.unwatch_target()
            memory.unwatch_target = self.api.table(target).listen(
                lambda _: self._soon([key_of(hpa)]), indexes.by_name, key
            )
            scale = await self.api.get(target, key, "scale")
        except ApiError as error:
            decision.no_target(error)
            return
        current = scale["spec"].get("replicas", 0)
        if not memory.has_seen_target:
            memory.has_seen_target, decision.history = True, History({current: decision.now})
        keep_in_bounds(decision, hpa["spec"], current)
        if decision.replicas is None and (pods := self._pods(key_of(hpa), scale, decision)) is not None:
            follow_metrics(decision, hpa["spec"], self._observe(namespace, current, pods, decision.now))
        if decision.replicas == current:
            decision.status["desiredReplicas"] = current
        elif decision.replicas is not None:
            await self._rescale(hpa, target, scale, decision)
            decision.rescaled(decision.replicas - current)
            memory.rests_until = decision.again_at = decision.now + SYNC_PERIOD

    def _scalable(self, reference: Obj) -> Resource:
        """The version in the reference plays no part."""
        group, kind = reference.get("apiVersion", "").rpartition("/")[0], reference["kind"]
        versions = [each for each in self.api.resources if each.kind == kind and each.group == group]
        if not versions:
            raise errors.bad_request(f"no matches for kind {quote(kind)} in group {quote(group)}")
        if not (scalable := [each for each in versions if each.namespaced and "scale" in each.subresource]):
            raise errors.no_such_resource()
        return min(scalable, key=lambda each: version_rank(each.version))

    def _pods(self, key: Key, scale: Obj, decision: Decision) -> list[Obj] | None:
        """None if the target's selector is unusable. An older form of Scale has the text in `targetSelector`."""
        text = scale["status"].get("targetSelector") or scale["status"].get("selector")
        if not text:
            reject_selector(decision, "SelectorRequired", "selector is required")
            return None
        try:
            selector = selectors.parse_labels(text)
        except ValueError as error:
            problem = f"couldn't convert selector into a corresponding internal selector object: {error}"
            reject_selector(decision, "InvalidSelector", problem)
            return None
        self._selectors.put(key, selector)
        pods, memory = self.api.select(PODS, key[0], selector), self._memories[key]
        if (sharing := self._selectors.on(pods)) != memory.sharing:
            self._soon(other for other in (*memory.sharing, *sharing) if other != key)
            memory.sharing = sharing
        if len(sharing) > 1:
            names = " ".join(map("/".join, sharing))
            problem = f"pods by selector {text} are controlled by multiple HPAs: [{names}]"
            reject_selector(decision, "AmbiguousSelector", problem)
            return None
        return pods

    def _observe(self, namespace: str, replicas: int, pods: list[Obj], now: float) -> Observed:
        if self.api.resources.at(f"{GROUP}/{VERSION}", "pods") is None:
            return Observed(namespace, replicas, pods, None, now)
        behaviors = newest_first(self.api)
        readings = {name_of(pod): used for pod in pods if (used := usage.of_containers(pod, behaviors))}
        return Observed(namespace, replicas, pods, readings, now)

    async def _rescale(self, hpa: Obj, target: Resource, scale: Obj, decision: Decision) -> None:
        resized = {"spec": {"replicas": decision.replicas}}
        try:
            await self.api.patch(target, scale, resized, "scale")
        except ApiError as error:
            decision.refused(error)
            await self._report(hpa, decision)
            raise
        self.events.normal(hpa, "SuccessfulRescale", f"New size: {decision.replicas}; reason: {decision.why}")

    async def _report(self, hpa: Obj, decision: Decision) -> None:
        """Meets no conflict, since a second look would not know what this one did."""
        status = {name: value for name, value in decision.status.items() if (name, value) != ("currentReplicas", 0)}
        if status != hpa["status"] and self.api.find_uid(uid_of(hpa)) is not None:
            await self.api.modify(self.resource, key_of(hpa), lambda latest: latest | {"status": status}, "status")

    def _forget(self, key: Key) -> None:
        memory = self._memories.pop(key)
        memory.unwatch_target()
        self._selectors.drop(key)
        self._soon(other for other in memory.sharing if other != key)
