"""User, Group and Identity. Upstream: pkg/user in openshift/oauth-apiserver."""

from collections.abc import Collection, Hashable, Sequence

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, name_of
from fakeapi.registry.stored import Stored
from fakeapi.resources.stand_in import LastInDiscovery
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import Call
from fakeapi.rest.reader import Reader
from fakeapi.rest.strategy import Strategy

API_VERSION = "user.openshift.io/v1"


def check_user_name(name: str) -> Sequence[str]:
    """The names with a colon are those of the system."""
    if ":" in name and not name.startswith("b64:"):
        return ['usernames that contain ":" must begin with "b64:"']
    return ['may not equal "~"'] if name == "~" else names.path_segment(name)


class UserStrategy(Strategy):
    def check_name(self, name: str) -> Sequence[str]:
        return check_user_name(name)

    def validate(self, obj: Obj) -> Errors:
        if obj["groups"]:
            yield field.invalid("groups", obj["groups"], "is deprecated and cannot be set")


class GroupStrategy(Strategy):
    def check_name(self, name: str) -> Sequence[str]:
        return ['may not contain ":"'] if ":" in name else check_user_name(name)

    def validate(self, obj: Obj) -> Errors:
        for index, user in enumerate(obj["users"] or ()):
            if not user:
                yield field.invalid(f"user[{index}]", user, "may not be empty")
            yield from checks.follows(check_user_name, f"user[{index}]", user)


class IdentityStrategy(Strategy):
    def check_name(self, name: str) -> Sequence[str]:
        return names.path_segment(name)

    def default(self, draft: Obj) -> None:
        draft["metadata"].setdefault("name", f"{draft['providerName']}:{draft['providerUserName']}")

    def validate(self, obj: Obj) -> Errors:
        yield from (field.required(part) for part in ("providerName", "providerUserName") if not obj[part])
        if name_of(obj) != (expected := f"{obj['providerName']}:{obj['providerUserName']}"):
            yield field.invalid("metadata.name", name_of(obj), f"must be {expected}")


class Users(Stored):
    async def get(self, call: Call) -> Obj:
        """The name `~` stands for the caller, who need not be stored."""
        if call.name != "~":
            return await super().get(call)
        user = call.user
        metadata = {"name": user.name} | ({"uid": user.uid} if user.uid else {})
        stored = call.table.find(("", user.name)) or {"kind": "User", "apiVersion": API_VERSION, "metadata": metadata}
        return stored | {"groups": sorted(user.groups)}


USERS = LastInDiscovery(
    api_version=API_VERSION,
    kind="User",
    plural="users",
    namespaced=False,
    strategy=UserStrategy(),
    storage=Users(),
    columns=(
        NAME,
        Column("UID", lambda obj, now: obj["metadata"].get("uid", "")),
        Column("Full Name", lambda obj, now: obj.get("fullName", "")),
        Column("Identities", lambda obj, now: ", ".join(obj.get("identities", ()))),
    ),
)
GROUPS = LastInDiscovery(
    api_version=API_VERSION,
    kind="Group",
    plural="groups",
    namespaced=False,
    strategy=GroupStrategy(),
    columns=(NAME, Column("Users", lambda obj, now: ", ".join(obj["users"] or ()))),
)
IDENTITIES = LastInDiscovery(
    api_version=API_VERSION,
    kind="Identity",
    plural="identities",
    namespaced=False,
    strategy=IdentityStrategy(),
    columns=(
        NAME,
        Column("IDP Name", lambda obj, now: obj["providerName"]),
        Column("IDP User Name", lambda obj, now: obj["providerUserName"]),
        Column("User Name", lambda obj, now: obj["user"].get("name", "")),
        Column("User UID", lambda obj, now: obj["user"].get("uid", "")),
    ),
)


def _by_member(group: Obj) -> Collection[Hashable]:
    return set(group["users"] or ())


def groups_of(reader: Reader, user: str) -> list[str]:
    """Returns the names of the stored Groups that list a user."""
    return sorted(map(name_of, reader.table(GROUPS).lookup(_by_member, user)))
