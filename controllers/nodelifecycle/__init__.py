"""What follows when a node fails or goes away."""

from fakeapi.runtime.dormant import Dormant

from .controller import NodeLifecycleController

CONTROLLERS = (
    Dormant("pod-garbage-collector", f"{__name__}.podgc:PodGarbageCollector", ("pods",)),
    NodeLifecycleController,
    Dormant("taint-eviction", f"{__name__}.taint_eviction:TaintEvictionController", ("pods",)),
)
