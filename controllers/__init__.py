"""The controllers that fakeapi comes with. They talk to each other only through objects."""

from . import apps, core, network, node, openshift

CONTROLLERS = (
    *core.CONTROLLERS,
    *apps.CONTROLLERS,
    *network.CONTROLLERS,
    *openshift.CONTROLLERS,
    *node.controllers(openshift.PROGRAMS),
)
