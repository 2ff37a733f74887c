"""An owner reference can delete an object or hold up its owner's deletion, so setting one takes those rights.

Upstream: plugin/pkg/admission/gc.
"""

from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, dig
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.interfaces import Admission, Call

from .errors import forbidden


class OwnerReferencesPermissionEnforcement(Admission):
    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        owners, before = (dig(obj, "metadata", "ownerReferences", default=[]) for obj in (new, old))
        if call.user.is_admin or owners == before or (call.resource.name, call.subresource) == ("pods", "status"):
            return

        def require(wanted: Attributes, refusal: str) -> None:
            allowed, reason = call.registry.authorizer.decide(call.user, wanted)
            if not allowed:
                raise forbidden(call, new, f"{refusal}: {reason}, <nil>")

        if old is not None:
            deletion = Attributes("delete", call.resource.group, call.resource.plural, call.subresource, *call.key)
            require(deletion, "cannot set an ownerRef on a resource you can't delete")
        blocked = {each["uid"] for each in before if each.get("blockOwnerDeletion")}
        blocking = [each for each in owners if each.get("blockOwnerDeletion") and each["uid"] not in blocked]
        anything = Attributes("update", "*", "*", "finalizers", name="*")
        for owner in () if not blocking or call.registry.authorizer.decide(call.user, anything).allowed else blocking:
            api_version, kind = owner["apiVersion"], owner["kind"]
            if (resource := call.registry.resources.of_kind(api_version, kind)) is None:
                mapping = f"cannot find RESTMapping for APIVersion {api_version} Kind {kind}"
                absent = f"no matches for kind {quote(kind)} in version {quote(api_version)}"
                raise forbidden(call, new, f"cannot set blockOwnerDeletion in this case because {mapping}: {absent}")
            namespace = call.namespace if resource.namespaced else ""
            require(
                Attributes("update", resource.group, resource.plural, "finalizers", namespace, owner["name"]),
                "cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on",
            )
