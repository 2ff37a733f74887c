"""Who makes a request."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .objects import NOTHING


class User(NamedTuple):
    name: str
    groups: tuple[str, ...] = ()
    uid: str = ""
    extra: Mapping[str, Sequence[str]] = NOTHING

    @property
    def is_admin(self) -> bool:
        return "system:masters" in self.groups


ADMIN = User("admin", ("system:masters", "system:authenticated"), "1")
API_SERVER_USER = User("system:apiserver", ("system:masters", "system:authenticated"))
ANONYMOUS = User("system:anonymous", ("system:unauthenticated",))
