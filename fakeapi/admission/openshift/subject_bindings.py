"""Once a namespace has RoleBindingRestrictions, a subject that is added to a RoleBinding must match one of them.

Upstream: authorization/restrictusers.
"""

from fakeapi.meta import field, selectors
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, dig, labels_of
from fakeapi.resources.openshift.authorization.restriction import ROLE_BINDING_RESTRICTIONS
from fakeapi.resources.openshift.user.user import GROUPS, USERS, groups_of
from fakeapi.resources.rbac.binding import ROLE_BINDINGS
from fakeapi.rest.interfaces import Admission, Call, Resource
from fakeapi.store import indexes

from ..errors import forbidden


class RestrictSubjectBindings(Admission):
    resources = (ROLE_BINDINGS.name,)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        table = call.registry.table(ROLE_BINDING_RESTRICTIONS)
        if not table.rows or not (restrictions := table.lookup(indexes.by_namespace, call.namespace)):
            return
        project = quote(call.namespace)
        if refused := [
            f"rolebindings to {subject['kind']} {quote(subject['name'])} are not allowed in project {project}"
            for subject in new.get("subjects", ())
            if subject not in dig(old, "subjects", default=())
            and not any(_allows(call, each["spec"], subject) for each in restrictions)
        ]:
            raise forbidden(call, new, field.summary(refused))


def _allows(call: Call, spec: Obj, subject: Obj) -> bool:
    name, rule = subject["name"], spec[f"{subject['kind'].lower()}restriction"] or {}

    def is_labelled(resource: Resource) -> bool:
        obj = call.registry.find(resource, ("", name))
        terms = rule.get("labels") or ()
        return obj is not None and any(selectors.of_label_selector(each).matches(labels_of(obj)) for each in terms)

    if subject["kind"] == "Group":
        return name in (rule.get("groups") or ()) or is_labelled(GROUPS)
    if subject["kind"] == "User":
        is_member = not set(rule.get("groups") or ()).isdisjoint(groups_of(call.registry, name))
        return name in (rule.get("users") or ()) or is_member or is_labelled(USERS)
    namespace = subject.get("namespace", call.namespace)
    accounts = [(each["namespace"] or call.namespace, each["name"]) for each in rule.get("serviceaccounts") or ()]
    return (namespace, name) in accounts or namespace in (rule.get("namespaces") or ())
