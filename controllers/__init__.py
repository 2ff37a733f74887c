"""The controllers that fakeapi comes with. They talk to each other only through objects."""

from functools import cache

from fakeapi.runtime.controller import Controller
from fakeapi.runtime.dormant import Dormant

from . import (
    admissionpolicy,
    apiextensions,
    apiregistration,
    apps,
    auth,
    autoscaling,
    batch,
    core,
    network,
    nodelifecycle,
    openshift,
    policy,
    scheduler,
    storage,
)


@cache
def _kubelet() -> type[Controller]:
    """Returns the kubelet with what OpenShift adds: the programs in its pods, and its registry's say in each pull."""
    from .kubelet.kubelet import Kubelet
    from .openshift.builds.builder import BUILDER
    from .openshift.deployments.deployer import DEPLOYER
    from .openshift.images.registry import pod_pull_problem

    return type("Kubelet", (Kubelet,), {"programs": (DEPLOYER, BUILDER), "registries": (pod_pull_problem,)})


CONTROLLERS = (
    *apiextensions.CONTROLLERS,
    *apiregistration.CONTROLLERS,
    *admissionpolicy.CONTROLLERS,
    *core.CONTROLLERS,
    *auth.CONTROLLERS,
    *apps.CONTROLLERS,
    *batch.CONTROLLERS,
    *policy.CONTROLLERS,
    *autoscaling.CONTROLLERS,
    *network.CONTROLLERS,
    *storage.CONTROLLERS,
    *openshift.CONTROLLERS,
    *scheduler.CONTROLLERS,
    Dormant("kubelet", _kubelet, ("pods",), manager="kubelet"),
    *nodelifecycle.CONTROLLERS,
)
