"""What OpenShift's controllers have in common."""

from fakeapi.runtime.controller import Controller


class OpenShiftController(Controller):
    manager = "openshift-controller-manager"
    openshift = True
