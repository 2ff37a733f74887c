"""Who makes a request."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .objects import NOTHING


class User(NamedTuple):
    name: str
    groups: tuple[str, ...] = ()
    uid: str = ""
    extra: Mapping[str, Sequence[str]] = NOTHING
    controller: str = ""
    """The name of the in-process controller or program that this is. No credentials and no impersonation can set it,
    whereas a client can come by any name or group. So only this may earn a controller an exemption."""

    @property
    def is_admin(self) -> bool:
        return "system:masters" in self.groups


AUTHENTICATED, UNAUTHENTICATED = "system:authenticated", "system:unauthenticated"
ADMIN = User("admin", ("system:masters", AUTHENTICATED), "1")
API_SERVER_USER = User("system:apiserver", ADMIN.groups, controller="kube-apiserver")
ANONYMOUS = User("system:anonymous", (UNAUTHENTICATED,))


def account_user(namespace: str, name: str) -> User:
    groups = "system:serviceaccounts", f"system:serviceaccounts:{namespace}", AUTHENTICATED
    return User(f"system:serviceaccount:{namespace}:{name}", groups)


def controller_user(controller: str, namespace: str, account: str) -> User:
    """Returns the identity of a controller or program. It has a service account's name, and every right."""
    return User(account_user(namespace, account).name, ADMIN.groups, controller=controller)
