"""The controllers that fakeapi comes with. They talk to each other only through objects."""

from . import apiextensions, apps, auth, autoscaling, batch, core, network, node, openshift, policy, storage

CONTROLLERS = (
    *apiextensions.CONTROLLERS,
    *core.CONTROLLERS,
    *auth.CONTROLLERS,
    *apps.CONTROLLERS,
    *batch.CONTROLLERS,
    *policy.CONTROLLERS,
    *autoscaling.CONTROLLERS,
    *network.CONTROLLERS,
    *storage.CONTROLLERS,
    *openshift.CONTROLLERS,
    *node.controllers(openshift.PROGRAMS),
)
