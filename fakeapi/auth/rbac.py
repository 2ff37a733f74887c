"""Decides what a user may do, from the bindings that name the user or one of their groups."""

from collections.abc import Collection, Hashable, Iterator
from typing import NamedTuple

from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.field import quote
from fakeapi.meta.field import summary as summarise
from fakeapi.meta.identity import User
from fakeapi.meta.objects import Obj, name_of, namespace_of
from fakeapi.registry.registry import Registry
from fakeapi.resources.rbac.rules import GROUP, allows
from fakeapi.resources.rbac.rules import Attributes as Attributes
from fakeapi.store import indexes
from fakeapi.store.indexer import Indexer

Identity = tuple[str, str]
"""`User` or `Group`, and a name. A service account is a user."""


class Decision(NamedTuple):
    allowed: bool
    reason: str = ""


class Rules(NamedTuple):
    rules: list[Obj]
    errors: list[str]
    """One for each binding whose role does not exist."""


class Subjects(NamedTuple):
    users: list[str]
    groups: list[str]
    errors: list[str]


def decide(registry: Registry, user: User, attributes: Attributes) -> Decision:
    if user.is_admin:
        return Decision(True)
    identities, missing = _identities(user), []
    for binding in _bindings(registry, identities, attributes.namespace):
        if (rules := rules_of(registry, binding)) is None:
            missing.append(_no_role(binding))
        elif any(allows(rule, attributes) for rule in rules):
            return Decision(True, f"RBAC: allowed by {_describe(binding, identities)}")
    return Decision(False, f"RBAC: {summarise(missing)}" if missing else "")


def require(registry: Registry, user: User, attributes: Attributes) -> None:
    """Raises the 403 of a request that is not allowed."""
    allowed, reason = decide(registry, user, attributes)
    if not allowed:
        raise _refusal(user, attributes, reason)


def rules_for(registry: Registry, user: User, namespace: str) -> Rules:
    """All that the user's bindings grant in a namespace; with none, at the cluster scope."""
    found = Rules([], [])
    for binding in _bindings(registry, _identities(user), namespace):
        if (rules := rules_of(registry, binding)) is None:
            found.errors.append(_no_role(binding))
        else:
            found.rules.extend(rules)
    return found


def who_can(registry: Registry, attributes: Attributes) -> Subjects:
    """The users, service accounts among them, and the groups that are allowed something. Both are sorted."""
    bindings = _table(registry, "ClusterRoleBinding").lookup(indexes.everything, None)
    bindings += _table(registry, "RoleBinding").lookup(indexes.by_namespace, attributes.namespace)
    found, missing = {("Group", "system:masters")}, []
    for binding in bindings:
        if (rules := rules_of(registry, binding)) is None:
            missing.append(_no_role(binding))
        elif any(allows(rule, attributes) for rule in rules):
            found.update(_identity(subject, binding) for subject in binding.get("subjects", ()))
    users, groups = (sorted(name for kind, name in found if kind == wanted) for wanted in ("User", "Group"))
    return Subjects(users, groups, missing)


def rules_of(registry: Registry, binding: Obj) -> list[Obj] | None:
    """The rules of the role that a binding refers to. None if there is no such role."""
    kind, name = binding["roleRef"]["kind"], binding["roleRef"]["name"]
    role = _table(registry, kind).find((namespace_of(binding) if kind == "Role" else "", name))
    return None if role is None else role["rules"] or []


def by_subject(binding: Obj) -> Collection[Hashable]:
    """Under `(namespace of the binding, identity)` for each subject."""
    return [(namespace_of(binding), _identity(subject, binding)) for subject in binding.get("subjects", ())]


def _table(registry: Registry, kind: str) -> Indexer:
    """By name, because the declarations of these kinds import this module."""
    return registry.store.table(f"{kind.lower()}s.{GROUP}")


def _identity(subject: Obj, binding: Obj) -> Identity:
    if subject["kind"] == "ServiceAccount":
        return "User", f"system:serviceaccount:{subject.get('namespace') or namespace_of(binding)}:{subject['name']}"
    return subject["kind"], subject["name"]


def _identities(user: User) -> list[Identity]:
    return [("User", user.name), *(("Group", group) for group in user.groups)]


def _bindings(registry: Registry, identities: list[Identity], namespace: str) -> Iterator[Obj]:
    for scope in ("", namespace) if namespace else ("",):
        table, rows = _table(registry, "RoleBinding" if scope else "ClusterRoleBinding"), {}
        for identity in identities:
            rows.update(table.bucket(by_subject, (scope, identity)))
        yield from (rows[key].obj for key in sorted(rows))


def _no_role(binding: Obj) -> str:
    return f"{binding['roleRef']['kind'].lower()}.{GROUP} {quote(binding['roleRef']['name'])} not found"


def _describe(binding: Obj, identities: list[Identity]) -> str:
    namespace, role = namespace_of(binding), binding["roleRef"]
    subject = next(subject for subject in binding["subjects"] if _identity(subject, binding) in identities)
    who = subject["name"]
    if subject["kind"] == "ServiceAccount":
        who += f"/{subject.get('namespace') or namespace}"
    name = f"{name_of(binding)}/{namespace}" if namespace else name_of(binding)
    return f"{binding['kind']} {quote(name)} of {role['kind']} {quote(role['name'])} to {subject['kind']} {quote(who)}"


def _refusal(user: User, wanted: Attributes, reason: str) -> ApiError:
    if wanted.path:
        what = f"path {quote(wanted.path)}"
    else:
        where = f"in the namespace {quote(wanted.namespace)}" if wanted.namespace else "at the cluster scope"
        what = f"resource {quote(wanted.full_resource)} in API group {quote(wanted.group)} {where}"
    why = f"User {quote(user.name)} cannot {wanted.verb} {what}"
    why = why.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;") + (f": {reason}" if reason else "")
    if wanted.path:
        return ApiError(403, "Forbidden", f"forbidden: {why}", {})
    return errors.forbidden(wanted, wanted.name, why)
