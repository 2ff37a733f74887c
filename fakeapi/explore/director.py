"""Watches one run from inside the server, and disturbs it at the planned point. It lives on the cluster's loop.

It sees each of the operator's requests before that is served, each write as the last step of admission, and each change
within the store. Its disturbances are ordinary Faults, made just in time, so the request log shows what they hit.
"""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack

from fakeapi.admission.chain import Chain, operation_of
from fakeapi.cluster.running_cluster import RunningCluster
from fakeapi.meta import realtime
from fakeapi.meta.identity import API_SERVER_USER
from fakeapi.meta.objects import Key, Obj, controller_of, merged, uid_of
from fakeapi.resources.simulation.fault import FAULTS, hits_of
from fakeapi.rest.interfaces import Admission, Call
from fakeapi.server import options
from fakeapi.store.indexer import Change, Indexer

from .disturbances import AT_A_REQUEST, OPERATOR, TEST, Disturbance, Step, Trace

LEASES = "leases.coordination.k8s.io"
NOISE = ("events", LEASES, FAULTS.table)
"""What an operator writes to these tables is not part of its work."""
_LAG_SECONDS = 1.5
_WITHHELD_SECONDS, _MOST_WITHHELD_SECONDS = 1.5, 6.0
"""Events are withheld until the test has written nothing for the first of these, and at most for the second."""
_STALE_SECONDS = 3.0
_FAULT = "", "explore"


class Director(Admission):
    operations = ("CREATE", "UPDATE", "DELETE")

    def __init__(
        self, cluster: RunningCluster, user: str, planned: Disturbance | None, kill: Callable[[], None]
    ) -> None:
        self._cluster, self._registry = cluster, cluster.plane.registry
        self._user, self._planned, self._kill = user, planned, kill
        self._counts: Counter[tuple[str, ...]] = Counter()
        self._writing: dict[tuple[str, Key], Step] = {}
        self._leases: set[Key] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._began = 0.0
        self._kill_after: Step | None = None
        self._kill_after_any_write = False
        self._undo = ExitStack()
        self.trace = Trace()
        self.has_begun = False
        """The operator has started up, and the test is under way."""
        self.made_by_controllers: set[str] = set()
        self.struck: str | None = None
        """Once the planned point has been reached, the name of the object that was written there."""
        self.last_request = self.last_write = 0.0
        self.recovered_at = 0.0
        """When the disturbance ended, or the operator last began a watch. It may need a moment to react to either."""
        self.requests = 0
        self.unwatched: set[str] = set()
        """The resources whose watch the operator has lost and not opened again."""

    def attach(self) -> None:
        registry, server = self._registry, self._cluster.server
        self._undo.callback(setattr, registry, "admission", registry.admission)
        self._undo.callback(setattr, server, "before_call", None)
        self._undo.callback(registry.store.observers.remove, self._changed)
        self._undo.callback(self._end)
        registry.admission, server.before_call = Chain([registry.admission, self]), self._requested
        registry.store.observers.append(self._changed)
        built_in = {(each.api_version, each.kind) for each in registry.resources if each.strategy.built_in}
        for uid, (table, key) in registry.store.places.items():  # such as the pods of a Deployment that was loaded
            if (owner := controller_of(table.rows[key].obj)) and (owner["apiVersion"], owner["kind"]) in built_in:
                self.made_by_controllers.add(uid)

    def detach(self) -> None:
        self._undo.close()

    @property
    def is_disturbing(self) -> bool:
        return self._timer is not None

    def operator_ended(self) -> None:
        """Its successor has to watch anew. Its leases count as run out, which spares each run that wait."""
        self.unwatched, self.requests = set(self.trace.watched), 0
        table = self._registry.store.table(LEASES)
        for key in self._leases:
            if (lease := table.find(key)) is not None:
                self._rewrite(table, key, merged(lease, {"spec": {"holderIdentity": ""}}))

    def _step(self, moment: str, actor: str, verb: str, call: Call) -> Step:
        resource = f"{call.resource.name}/{call.subresource}".removesuffix("/")
        self._counts[case := (moment, actor, verb, resource)] += 1
        return Step(actor, verb, resource, self._counts[case])

    async def _requested(self, call: Call) -> None:
        if call.user.name != self._user or (self.requests and call.resource.table in NOISE and call.verb != "watch"):
            return
        self.last_request, self.requests = realtime.monotonic(), self.requests + 1
        name, trace = call.resource.name, self.trace
        if call.verb == "watch":
            trace.watched.add(name)
            self.unwatched.discard(name)
            self.recovered_at = self.last_request
        elif call.verb == "list" and options.allows_an_old_list(call.params):
            trace.listed_from_cache[name] = self.has_begun
        elif call.verb not in ("get", "list") and _is_work(call) and "dryRun" not in call.params:
            self.last_write = self.last_request
            trace.requests.append(step := self._step("request", OPERATOR, call.verb, call))
            self._writing[call.resource.table, call.key] = step
            if (planned := self._planned) and planned.step == step and planned.sort in AT_A_REQUEST:
                self.struck = call.name
                await self._disturb_request(planned, call)

    async def _disturb_request(self, planned: Disturbance, call: Call) -> None:
        match = {"verbs": [call.verb], "resources": [planned.step.resource]}
        if planned.sort == "409":  # a real conflict, with its event: only a write that names a version notices
            if (current := call.table.find(call.key)) is not None:
                self._rewrite(call.table, call.key, current)
        elif planned.sort.isdigit():
            await self._fault(match, times=1, status=int(planned.sort))
        else:
            self._kill_after = planned.step if planned.sort == "kill" else None
            await self._fault(match, times=1, disconnect="After")

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        if call.user.controller or call.dry_run or not _is_work(call):
            return
        actor = OPERATOR if call.user.name == self._user else TEST
        self.trace.changes.append(step := self._step("change", actor, operation_of(call, new, old).lower(), call))
        if (planned := self._planned) is None or planned.sort in AT_A_REQUEST:
            return
        if planned.step == step:
            self.struck, self._began = call.name, realtime.monotonic()
            await self._disturb_view(planned)
        elif planned.sort == "withhold" and actor == TEST and self.is_disturbing:
            self._end_after(min(_WITHHELD_SECONDS, self._began + _MOST_WITHHELD_SECONDS - realtime.monotonic()))

    async def _disturb_view(self, planned: Disturbance) -> None:
        match = {"resources": [planned.resource]}
        if planned.sort == "withhold":
            await self._fault(match, watch="Withhold")
            self._end_after(_WITHHELD_SECONDS)
        elif planned.sort == "lag":
            await self._fault(match, watch="Lag", delaySeconds=_LAG_SECONDS)
            self._end_after(2 * _LAG_SECONDS)
        else:
            await self._fault(match, list="Stale", times=1)
            self._kill_after_any_write = planned.sort == "stale-restart"
            if not self._kill_after_any_write:
                self._end_after(_STALE_SECONDS)
        await asyncio.sleep(0)  # the Fault must reach the open watches before the change does

    def _changed(self, table: Indexer, change: Change) -> None:
        if change.actor is None:
            return
        if change.actor.controller and change.old is None and change.new is not None:
            self.made_by_controllers.add(uid_of(change.new.obj))
        if change.actor.name != self._user or change.actor.controller:
            return
        if change.new is not None:  # from now on it is the operator's work too
            self.made_by_controllers.discard(uid_of(change.new.obj))
        if table.name == LEASES:
            self._leases.add(change.key)
        # A create has no name in its URL, and neither has the deletion of a collection.
        step = self._writing.pop((table.name, change.key), None)
        if step is None or (change.old is None and step.verb == "delete"):
            step = self._writing.get((table.name, (change.key[0], "")))
        if step is None:
            return
        self.trace.effective.add(step)
        if self._planned is not None and step == self._planned.step and self._planned.sort in AT_A_REQUEST:
            self.struck = change.key[1]
        if step == self._kill_after or self._kill_after_any_write:
            self._kill_after, self._kill_after_any_write = None, False
            self.requests = 0
            self._kill()

    async def _fault(self, match: Obj, **effect: object) -> None:
        spec = {"match": match | {"user": self._user}, **effect}
        fault = {"apiVersion": FAULTS.api_version, "kind": FAULTS.kind, "metadata": {"name": _FAULT[1]}, "spec": spec}
        await self._registry.create(Call(self._registry, "create", FAULTS, user=API_SERVER_USER), fault)

    def _end_after(self, seconds: float) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self._end)

    def _end(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer, self.recovered_at = None, realtime.monotonic()
        if (fault := (table := self._registry.table(FAULTS)).find(_FAULT)) is not None:
            if self._planned is not None and self._planned.sort == "withhold" and hits_of(fault):
                self.unwatched.add(self._planned.resource)
            self._registry.store.remove(table, _FAULT, API_SERVER_USER)

    def _rewrite(self, table: Indexer, key: Key, obj: Obj) -> None:
        self._registry.store.put(table, key, obj | {"metadata": dict(obj["metadata"])}, API_SERVER_USER)


def _is_work(call: Call) -> bool:
    """A review or a token request stores nothing, and an Event or a Lease is no part of what an operator achieves."""
    is_stored = "watch" in call.resource.verbs and not (call.sub and (call.sub.raw or call.subresource == "token"))
    return is_stored and call.resource.table not in NOISE
