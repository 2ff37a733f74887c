"""What follows when a node fails or goes away."""

from .controller import NodeLifecycleController
from .podgc import PodGarbageCollector
from .taint_eviction import TaintEvictionController

CONTROLLERS = (PodGarbageCollector, NodeLifecycleController, TaintEvictionController)
