"""Workloads of the apps group, and ReplicationController."""

from .deployment.controller import DeploymentController
from .replicaset import ReplicaSetController, ReplicationControllerController

CONTROLLERS = (ReplicaSetController, ReplicationControllerController, DeploymentController)
