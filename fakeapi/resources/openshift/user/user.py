"""User, of which there is only `~`: the caller. Users are not stored, since nobody logs in through OAuth."""

from fakeapi.meta import errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import Call, Resource, Storage


class Caller(Storage):
    async def get(self, call: Call) -> Obj:
        if call.name != "~":
            raise errors.not_simulated("stored users; only users/~ is served")
        user = call.user
        metadata = {"name": user.name} | ({"uid": user.uid} if user.uid else {})
        return {"kind": "User", "apiVersion": USERS.api_version, "metadata": metadata, "groups": sorted(user.groups)}


USERS = Resource(
    api_version="user.openshift.io/v1",
    kind="User",
    plural="users",
    namespaced=False,
    verbs=("get",),
    storage=Caller(),
    columns=(
        NAME,
        Column("UID", lambda obj, now: obj["metadata"].get("uid", "")),
        Column("Full Name", lambda obj, now: ""),
        Column("Identities", lambda obj, now: ""),
    ),
)
