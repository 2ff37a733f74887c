"""`Cluster`: a cluster for callers that do not use asyncio."""

import builtins
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, Self, Unpack

from fakeapi.meta import conditions
from fakeapi.meta.objects import Obj
from fakeapi.rest.exec_handlers import ExecHandler, Registration

from . import handles, kubectl, not_simulated, options, shorthands, waiting
from .access import environment
from .base import ClusterBase, access_to
from .control_plane import SETTLE_TIMEOUT
from .kubectl import Argument
from .load import manifests
from .reconciler import Reconcile, Reconciler
from .running_cluster import RunningCluster, to_apply
from .simulation_objects import SimulationObject
from .state.snapshot import Snapshot

__all__ = ["Cluster", "ClusterClock", "access_to"]


class Cluster(ClusterBase):
    """A cluster that runs, on a thread of its own, for the length of a `with` block.

    Every read settles first, and returns a copy. A refusal of the API is an `ApiError`.
    """

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop()

    @property
    def clock(self) -> "ClusterClock":
        return ClusterClock(self)

    def apply(self, source: manifests.Source, *, namespace: str | None = None) -> None:
        """Does what `kubectl apply` does with a file, a folder, text, a dict or a list of these. Then settles."""
        wanted = to_apply(source)
        not_simulated.warn(self._call(lambda instance: instance.apply(wanted, namespace)), stacklevel=2)

    def get(self, reference: str, *, namespace: str = "default") -> Obj:
        """The object that a reference such as `deployment/web` names."""
        return self._call(lambda instance: instance.get(reference, namespace))

    def list(
        self, kind: str, *, namespace: str | None = "default", labels: str | Mapping[str, str] = "", fields: str = ""
    ) -> builtins.list[Obj]:
        """The objects of a type such as `pods`, in order of name. With `namespace=None`, those of all namespaces."""
        return self._call(lambda instance: instance.list(kind, namespace or "", labels, fields))

    def condition(self, reference: str, type: str, *, namespace: str = "default") -> Obj | Any:
        """Returns an entry of the object's `status.conditions`, or None.

        The type lets a test index the result, or compare it with None, without a complaint from a type checker.
        """
        return conditions.of(self.get(reference, namespace=namespace), type)

    def delete(self, reference: str, *, namespace: str = "default") -> None:
        """Does what `kubectl delete --wait=false` does. Then settles."""
        self._call(lambda instance: instance.delete(reference, namespace))

    def settle(self, timeout: float = SETTLE_TIMEOUT) -> None:
        """Waits until the controllers have nothing to do before the clock moves. Raises what one of them raised."""
        self._call(lambda instance: instance.plane.settle(options.seconds(timeout)))

    def wait_for(
        self, reference: str, condition: waiting.Condition = None, *, namespace: str = "default", timeout: float = 5
    ) -> Obj:
        """Waits for an outside actor, for at most `timeout` real seconds. Returns the object, or raises TimeoutError.

        `condition` is a type such as `Available` or `Available=False`, or a function of the object, whose LookupError
        means "not yet". Without one, the object only has to exist.
        """
        limit = options.seconds(timeout)
        return self._call(lambda instance: waiting.until(instance, reference, condition, namespace, limit))

    def wait_for_deletion(self, reference: str, *, namespace: str = "default", timeout: float = 5) -> None:
        """As `wait_for`, until the object is gone."""
        self._call(lambda instance: waiting.until_deleted(instance, reference, namespace, options.seconds(timeout)))

    def snapshot(self) -> Snapshot:
        """Settles, and returns the cluster's state for `restore`."""
        return self._call(RunningCluster.snapshot)

    def restore(self, snapshot: Snapshot) -> None:
        """Goes back to a snapshot. Open watches end with 410. Controllers, exec handlers and `requests` stay."""
        self._call(lambda instance: instance.restore(snapshot))

    def reset(self) -> None:
        """Goes back to how it started, with what `load` named. Controllers, exec handlers and `requests` go."""
        self._call(RunningCluster.reset)

    def pod_behavior(self, **keywords: Unpack[shorthands.PodBehaviorKeywords]) -> handles.PodBehavior:
        """Creates a PodBehavior, and settles. `image`, `name`, `namespace` and `labels` say which pods it is for."""
        rule = SimulationObject(shorthands.POD_BEHAVIOR)
        self._call(lambda instance: rule.create(instance, keywords))
        rule.warn()
        return handles.PodBehavior(self, rule)

    def fault(self, **keywords: Unpack[shorthands.FaultKeywords]) -> handles.Fault:
        """Creates a Fault. `verbs`, `resources`, `namespace`, `name`, `user` and `user_agent` say what it hits."""
        rule = SimulationObject(shorthands.FAULT)
        self._call(lambda instance: rule.create(instance, keywords))
        rule.warn()
        return handles.Fault(self, rule)

    def controller(self, kind: str, reconcile: Reconcile, *, owns: str | Iterable[str] = ()) -> handles.Controller:
        """Calls `reconcile(obj, api)` for each object of a type, now and after each change to it or to what it `owns`.

        It counts as the cluster's own work: `settle()` waits for it, and raises what it raises.
        """
        reconciler = Reconciler(kind, reconcile, owns)
        self._call(reconciler.add)
        return handles.Controller(self, reconciler)

    def kubectl(self, *arguments: Argument, input: str = "", timeout: float | None = None) -> str:
        """Runs the real kubectl and returns its output. A failure is a `subprocess.CalledProcessError`."""
        return self._run("kubectl", arguments, input, timeout)

    def oc(self, *arguments: Argument, input: str = "", timeout: float | None = None) -> str:
        """As `kubectl`, for the real oc."""
        return self._run("oc", arguments, input, timeout)

    def on_exec(self, handler: ExecHandler) -> Registration:
        """Has `handler` answer the commands that clients exec in containers; as a context manager, only in its block.

        It runs on a thread of its own, and may call the cluster. It returns stdout, an `ExecResult`, or None to leave
        the command to older handlers and then to PodBehaviors. What it raises, the next call to the cluster raises.
        """
        return self._live.instance.plane.registry.exec_handlers.add(handler)

    def kubeconfig_for(
        self,
        *,
        service_account: str | None = None,
        user: str | None = None,
        groups: Sequence[str] = (),
        namespace: str = "default",
        certificate: bool = False,
    ) -> Path:
        """A kubeconfig for a service account that exists, or for any user. It has only the rights that RBAC gives.

        With `certificate`, the user logs in with a client certificate in place of a token.
        """
        return self._call(
            lambda instance: instance.kubeconfig_for(service_account, user, groups, namespace, certificate)
        )

    def rbac(self, *, user: str) -> str:
        """Returns, as YAML, the smallest roles that a user's requests needed, and the rights that none used."""
        return self._call(lambda instance: instance.rbac(user))

    def _run(self, program: str, arguments: Sequence[Argument], stdin: str, timeout: float | None) -> str:
        self.settle()
        try:
            return kubectl.run(program, arguments, environment(self._access), stdin, timeout)
        finally:
            if not isinstance(sys.exception(), KeyboardInterrupt):
                self.settle()


class ClusterClock:
    def __init__(self, cluster: Cluster) -> None:
        self._call = cluster._call

    def now(self) -> float:
        """Cluster time, in seconds since 1970."""
        return self._call(RunningCluster.now)

    def advance(self, seconds: float | timedelta) -> None:
        """Moves cluster time on from timer to timer, and settles at each."""
        self._call(lambda instance: instance.plane.advance(options.seconds(seconds)))
