"""Workloads of the apps group, and ReplicationController."""

from fakeapi.runtime.dormant import Dormant

CONTROLLERS = (
    Dormant("replicaset", f"{__name__}.replicaset.controller:ReplicaSetController", ("replicasets.apps",)),
    Dormant(
        "replicationcontroller",
        f"{__name__}.replicaset.controller:ReplicationControllerController",
        ("replicationcontrollers",),
    ),
    Dormant("deployment", f"{__name__}.deployment.controller:DeploymentController", ("deployments.apps",)),
    Dormant("statefulset", f"{__name__}.statefulset.controller:StatefulSetController", ("statefulsets.apps",)),
    Dormant("daemonset", f"{__name__}.daemonset.controller:DaemonSetController", ("daemonsets.apps",)),
)
