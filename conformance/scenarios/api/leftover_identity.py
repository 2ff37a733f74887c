"""Bodies that still carry the UID or resource version of an earlier object."""

from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS

ROLES = Kind("rbac.authorization.k8s.io/v1", "Role", "roles")


@scenario()
def an_old_copy_does_not_bring_an_object_back(api: Recorder) -> None:
    for kind in (ROLES, CONFIG_MAPS):
        copy = api.create(kind, kind("gone")).body
        api.delete(kind, "gone")
        api.replace(kind, copy)
        api.create(kind, copy)
        api.create(kind, copy, query={"dryRun": "All"})
