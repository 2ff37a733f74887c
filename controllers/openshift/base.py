"""What OpenShift's controllers have in common."""

from fakeapi.meta.identity import User, controller_user
from fakeapi.runtime.controller import Controller


def infra_user(controller: str) -> User:
    """Returns the identity of a controller whose real service account decides which pods it may create."""
    return controller_user(controller, "openshift-infra", f"{controller}-controller")


class OpenShiftController(Controller):
    manager = "openshift-controller-manager"
    openshift = True
