"""Workloads of the apps group, and ReplicationController."""

from .daemonset.controller import DaemonSetController
from .deployment.controller import DeploymentController
from .replicaset.controller import ReplicaSetController, ReplicationControllerController
from .statefulset.controller import StatefulSetController

CONTROLLERS = (
    ReplicaSetController,
    ReplicationControllerController,
    DeploymentController,
    StatefulSetController,
    DaemonSetController,
)
