"""The controllers that fakeapi comes with. They talk to each other only through objects."""

from . import apps, auth, core, network, node, openshift, storage

CONTROLLERS = (
    *core.CONTROLLERS,
    *auth.CONTROLLERS,
    *apps.CONTROLLERS,
    *network.CONTROLLERS,
    *storage.CONTROLLERS,
    *openshift.CONTROLLERS,
    *node.controllers(openshift.PROGRAMS),
)
