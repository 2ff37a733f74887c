"""The controllers that fakeapi comes with. They talk to each other only through objects."""

from . import apiextensions, apps, auth, batch, core, network, node, openshift, storage

CONTROLLERS = (
    *apiextensions.CONTROLLERS,
    *core.CONTROLLERS,
    *auth.CONTROLLERS,
    *apps.CONTROLLERS,
    *batch.CONTROLLERS,
    *network.CONTROLLERS,
    *storage.CONTROLLERS,
    *openshift.CONTROLLERS,
    *node.controllers(openshift.PROGRAMS),
)
