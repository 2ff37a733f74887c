"""Records which rights each user has needed, and derives the smallest roles that grant them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from fakeapi.meta import errors
from fakeapi.meta.identity import AUTHENTICATED, User
from fakeapi.meta.objects import Obj, namespace_of
from fakeapi.resources.rbac.rules import API_VERSION, GROUP, allows, permissions
from fakeapi.rest.authorizer import Attributes, Decision
from fakeapi.store.store import Store

from .rbac import RBAC

_BY_NAME = ("bind", "escalate", "use", "impersonate", "approve", "sign", "attest")
"""These verbs hand on a privilege, so their rules name the object. Any other rule would break with each new name."""
_MOST_RIGHTS = 20_000
_LONGEST = 253


class RecordingRBAC(RBAC):
    """Notes what was allowed, and what was refused although a request could not do without it."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._needed: dict[tuple[str, Attributes], None] = {}
        self._users: dict[str, User] = {}
        self._is_recording = True

    def decide(self, user: User, attributes: Attributes) -> Decision:
        if (decision := super().decide(user, attributes)).allowed:
            self.note(user, attributes)
        return decision

    def require(self, user: User, attributes: Attributes) -> None:
        self.note(user, attributes)
        if not user.is_admin:
            super().require(user, attributes)

    def note(self, user: User, attributes: Attributes) -> None:
        if self._is_recording and not user.controller and len(self._needed) < _MOST_RIGHTS:
            right = attributes._replace(name="") if attributes.name and attributes.verb not in _BY_NAME else attributes
            if (user.name, right) not in self._needed and max(map(len, (user.name, *right))) <= _LONGEST:
                self._needed[user.name, right], self._users[user.name] = None, user

    @contextmanager
    def only_asking(self) -> Iterator[None]:
        self._is_recording = False
        try:
            yield
        finally:
            self._is_recording = True

    def forget(self) -> None:
        self._needed.clear()
        self._users.clear()

    def least_privilege(self, name: str) -> tuple[list[Obj], list[str]]:
        """Returns the roles and bindings that a user's requests needed, and a line for each right that none used."""
        if (user := self._users.get(name)) is None:
            known = ", ".join(sorted(self._users)[:20]) or "nobody"
            raise errors.ApiError(404, "NotFound", f"{name!r} has made no request; there have been some from {known}")
        anyone = User("", (AUTHENTICATED,))
        asked = [right for who, right in self._needed if who == name]
        needed = [right for right in asked if not RBAC.decide(self, anyone, right).allowed]
        everywhere = {right for right in needed if not right.namespace}
        by_namespace: dict[str, list[Attributes]] = {}
        for right in sorted(needed):
            if not right.namespace or right._replace(namespace="") not in everywhere:
                by_namespace.setdefault(right.namespace, []).append(right)
        objects = [obj for place in sorted(by_namespace) for obj in _role(name, place, by_namespace[place])]
        return objects, list(self._unused(user, asked))

    def _unused(self, user: User, asked: list[Attributes]) -> Iterator[str]:
        """Only the bindings that name the user count, and not those of their groups, which others need too."""
        alone = User(user.name)
        places = {namespace_of(row.obj) for row in self._table("RoleBinding").rows.values()}
        everywhere = self.rules_for(alone, "").rules
        for place in ("", *sorted(places)):
            rules = self.rules_for(alone, place).rules[len(everywhere) :] if place else everywhere
            within = [right for right in asked if not place or right.namespace == place]
            idle: dict[str, dict[str, None]] = {}
            for granted in (each for rule in rules for each in permissions(rule)):
                rule = _rules([granted])[0]
                if not any(allows(rule, right._replace(name=granted.name or right.name)) for right in within):
                    subject = granted.path or ".".join(filter(None, (granted.full_resource, granted.group)))
                    idle.setdefault(f"{subject} {granted.name}".strip(), {})[granted.verb] = None
            where = f"in the namespace {place}" if place else "in the whole cluster"
            yield from (f"{', '.join(verbs)} on {subject} {where}" for subject, verbs in sorted(idle.items()))


def _rules(rights: Iterable[Attributes]) -> list[Obj]:
    """Resources of one group that need the same verbs share a rule."""
    verbs: dict[tuple[str, str, str, str], set[str]] = {}
    for right in rights:
        verbs.setdefault((right.path, right.group, right.name, right.full_resource), set()).add(right.verb)
    shared: dict[tuple[str, str, str, tuple[str, ...]], list[str]] = {}
    for (path, group, name, resource), wanted in sorted(verbs.items()):
        shared.setdefault((path, group, name, tuple(sorted(wanted))), []).append(resource)
    return [
        ({"nonResourceURLs": [path]} if path else {"apiGroups": [group], "resources": resources})
        | ({"resourceNames": [name]} if name else {})
        | {"verbs": list(wanted)}
        for (path, group, name, wanted), resources in shared.items()
    ]


def _role(user: str, namespace: str, rights: list[Attributes]) -> tuple[Obj, Obj]:
    subject = {"apiGroup": GROUP, "kind": "User", "name": user}
    match user.split(":"):
        case ["system", "serviceaccount", home, account]:
            subject = {"kind": "ServiceAccount", "namespace": home, "name": account}
    kind, name = "Role" if namespace else "ClusterRole", re.sub("[/%]", "-", subject["name"]) + "-least-privilege"
    head = {"apiVersion": API_VERSION, "metadata": {"name": name} | ({"namespace": namespace} if namespace else {})}
    reference = {"apiGroup": GROUP, "kind": kind, "name": name}
    binding = head | {"kind": f"{kind}Binding", "roleRef": reference, "subjects": [subject]}
    return head | {"kind": kind, "rules": _rules(rights)}, binding
