"""Decides what a user may do, from the bindings that name them. Upstream: plugin/pkg/auth/authorizer/rbac."""

from collections.abc import Collection, Hashable, Iterator

from fakeapi.meta.field import quote
from fakeapi.meta.field import summary as summarise
from fakeapi.meta.identity import User
from fakeapi.meta.objects import Obj, name_of, namespace_of
from fakeapi.resources.rbac.rules import GROUP, allows
from fakeapi.rest.authorizer import Attributes, Authorizer, Decision, Rules, Subjects
from fakeapi.store import indexes
from fakeapi.store.indexer import Indexer
from fakeapi.store.store import Store

Identity = tuple[str, str]
"""`User` or `Group`, and a name. A service account is a user."""


class RBAC(Authorizer):
    def __init__(self, store: Store) -> None:
        self._store = store

    def decide(self, user: User, attributes: Attributes) -> Decision:
        if user.is_admin:
            return Decision(True)
        identities, missing = _identities(user), []
        for binding in self._bindings(identities, attributes.namespace):
            if (rules := self.rules_of(binding)) is None:
                missing.append(_no_role(binding))
            elif any(allows(rule, attributes) for rule in rules):
                return Decision(True, f"RBAC: allowed by {_describe(binding, identities)}")
        return Decision(False, f"RBAC: {summarise(missing)}" if missing else "")

    def rules_for(self, user: User, namespace: str) -> Rules:
        found = Rules([], [])
        for binding in self._bindings(_identities(user), namespace):
            if (rules := self.rules_of(binding)) is None:
                found.errors.append(_no_role(binding))
            else:
                found.rules.extend(rules)
        return found

    def who_can(self, attributes: Attributes) -> Subjects:
        bindings = self._table("ClusterRoleBinding").lookup(indexes.everything, None)
        bindings += self._table("RoleBinding").lookup(indexes.by_namespace, attributes.namespace)
        found, missing = {("Group", "system:masters")}, []
        for binding in bindings:
            if (rules := self.rules_of(binding)) is None:
                missing.append(_no_role(binding))
            elif any(allows(rule, attributes) for rule in rules):
                found.update(_identity(subject, binding) for subject in binding.get("subjects", ()))
        users, groups = (sorted(name for kind, name in found if kind == wanted) for wanted in ("User", "Group"))
        return Subjects(users, groups, missing)

    def rules_of(self, binding: Obj) -> list[Obj] | None:
        kind, name = binding["roleRef"]["kind"], binding["roleRef"]["name"]
        role = self._table(kind).find((namespace_of(binding) if kind == "Role" else "", name))
        return None if role is None else role["rules"] or []

    def _table(self, kind: str) -> Indexer:
        return self._store.table(f"{kind.lower()}s.{GROUP}")

    def _bindings(self, identities: list[Identity], namespace: str) -> Iterator[Obj]:
        for scope in ("", namespace) if namespace else ("",):
            table, rows = self._table("RoleBinding" if scope else "ClusterRoleBinding"), {}
            for identity in identities:
                rows.update(table.bucket(by_subject, (scope, identity)))
            yield from (rows[key].obj for key in sorted(rows))


def by_subject(binding: Obj) -> Collection[Hashable]:
    """Under `(namespace of the binding, identity)` for each subject."""
    return [(namespace_of(binding), _identity(subject, binding)) for subject in binding.get("subjects", ())]


def _identity(subject: Obj, binding: Obj) -> Identity:
    if subject["kind"] == "ServiceAccount":
        return "User", f"system:serviceaccount:{subject.get('namespace') or namespace_of(binding)}:{subject['name']}"
    return subject["kind"], subject["name"]


def _identities(user: User) -> list[Identity]:
    return [("User", user.name), *(("Group", group) for group in user.groups)]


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
