"""OpenShift's older roles and bindings, which are RBAC's under another form.

Upstream: pkg/authorization/apiserver/registry and apis/authorization/rbacconversion in openshift/openshift-apiserver.
"""

from collections.abc import Sequence

from fakeapi.meta import errors
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, namespace_of, picked, without
from fakeapi.registry.stored import Stored
from fakeapi.resources.rbac.binding import CLUSTER_ROLE_BINDINGS, ROLE_BINDINGS
from fakeapi.resources.rbac.role import CLUSTER_ROLES, ROLES
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.interfaces import Call, Conversion, Resource
from fakeapi.rest.options import DeleteOptions, Edit

from .bindings import RBAC, account_subject, group_subject, user_subject
from .reviews import API_VERSION


def _older(obj: Obj) -> Obj:
    head = {"kind": obj["kind"], "apiVersion": API_VERSION, "metadata": without(obj["metadata"], "managedFields")}
    if "roleRef" not in obj:
        rules = [{"attributeRestrictions": None, "resources": []} | rule for rule in obj["rules"] or ()]
        return head | picked(obj, "aggregationRule") | {"rules": rules}
    subjects: list[Obj] = []
    users: list[str] = []
    groups: list[str] = []
    for subject in obj.get("subjects", ()):
        kind, name = subject["kind"], subject["name"]
        if kind == "ServiceAccount":
            subjects.append(picked(subject, "kind", "namespace", "name"))
            users.append(f"system:serviceaccount:{subject.get('namespace', namespace_of(obj))}:{name}")
        else:
            subjects.append({"kind": f"System{kind}" if ":" in name else kind, "name": name})
            (users if kind == "User" else groups).append(name)
    role = picked(obj["roleRef"], "name") | (
        {"namespace": namespace_of(obj)} if obj["roleRef"]["kind"] == "Role" else {}
    )
    return head | {"userNames": users or None, "groupNames": groups or None, "subjects": subjects, "roleRef": role}


def _newer(obj: Obj) -> Obj:
    head = {"kind": obj["kind"], "apiVersion": f"{RBAC}/v1", "metadata": without(obj["metadata"], "managedFields")}
    if "roleRef" not in obj:
        # A rule with restrictions is dropped, since RBAC would read it as wider than it is.
        kept = [rule for rule in obj["rules"] or () if not rule.get("attributeRestrictions")]
        return head | picked(obj, "aggregationRule") | {"rules": [part for rule in kept for part in _rules(rule)]}
    role, namespace = obj["roleRef"], namespace_of(obj)
    if role.get("namespace", namespace) != namespace:
        places = f"role in namespace {quote(role['namespace'])} instead of current namespace {quote(namespace)}"
        raise errors.bad_request(
            f"invalid origin role binding {obj['metadata'].get('name')}: attempts to reference {places}"
        )
    if obj["userNames"] is None and obj["groupNames"] is None:
        subjects = [_subject(each, namespace) for each in obj["subjects"] or ()]
    else:
        subjects = [*map(user_subject, obj["userNames"] or ()), *map(group_subject, obj["groupNames"] or ())]
    reference = {"kind": "Role" if "namespace" in role else "ClusterRole", "name": role.get("name", "")}
    return head | {"subjects": subjects, "roleRef": reference}


def _rules(rule: Obj) -> list[Obj]:
    """An older rule may name both resources and URLs, and need not name the core group."""
    of_resources = [{"apiGroups": [""]} | without(rule, "nonResourceURLs", "attributeRestrictions")]
    of_urls = [picked(rule, "verbs", "nonResourceURLs")] if "nonResourceURLs" in rule else []
    return (of_resources if rule["resources"] or not of_urls else []) + of_urls


def _subject(reference: Obj, namespace: str) -> Obj:
    kind, name = reference.get("kind", ""), reference.get("name", "")
    if kind == "ServiceAccount":
        return account_subject(reference.get("namespace", namespace), name)
    return {"kind": kind.removeprefix("System"), "name": name}


class FromRbac(Conversion):
    async def outward(self, call: Call, stored: Sequence[Obj]) -> Sequence[Obj]:
        return [_older(obj) for obj in stored]


class View(Stored):
    """Each write is one to RBAC's object, made as the caller, who therefore needs that right too."""

    def __init__(self, target: Resource) -> None:
        self._target = target

    def _on_target(self, call: Call, verb: str) -> Call:
        call.registry.authorizer.require(call.user, Attributes(verb, RBAC, self._target.plural, "", *call.key))
        return call.inner(verb=verb, resource=self._target, keeps_managed_fields=False)

    async def create(self, call: Call, draft: Obj) -> Obj:
        call.reply_with(201)
        return _older(await call.registry.create(self._on_target(call, "create"), _newer(draft)))

    async def update(self, call: Call, edit: Edit) -> Obj:
        return _older(
            await call.registry.modify(self._on_target(call, "update"), lambda old: _newer(edit(_older(old))))
        )

    async def apply(self, call: Call, config: Obj, edit: Edit, *, force: bool) -> Obj:
        return await (self.update(call, edit) if call.key in call.table.rows else self.create(call, edit(None)))

    async def delete(self, call: Call, options: DeleteOptions) -> Obj:
        await call.registry.delete(self._on_target(call, "delete"), options)
        return errors.success()


def _view(target: Resource) -> Resource:
    return Resource(
        api_version=API_VERSION,
        kind=target.kind,
        plural=target.plural,
        namespaced=target.namespaced,
        verbs=("create", "delete", "get", "list", "patch", "update"),
        storage=View(target),
        conversion=FromRbac(target.table),
    )


OLDER_ROLES = _view(ROLES)
OLDER_ROLE_BINDINGS = _view(ROLE_BINDINGS)
OLDER_CLUSTER_ROLES = _view(CLUSTER_ROLES)
OLDER_CLUSTER_ROLE_BINDINGS = _view(CLUSTER_ROLE_BINDINGS)
