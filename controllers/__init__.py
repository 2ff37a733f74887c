"""The controllers that fakeapi comes with. They talk to each other only through objects."""

from . import (
    admissionpolicy,
    apiextensions,
    apiregistration,
    apps,
    auth,
    autoscaling,
    batch,
    core,
    kubelet,
    network,
    nodelifecycle,
    openshift,
    policy,
    scheduler,
    storage,
)
from .openshift.images.registry import pod_pull_problem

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
    *kubelet.controllers(openshift.PROGRAMS, [pod_pull_problem]),
    *nodelifecycle.CONTROLLERS,
)
