"""RoleBinding and ClusterRoleBinding."""

from collections.abc import Sequence

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from . import escalation
from .rules import API_VERSION, GROUP

_SUBJECT_GROUPS = {"ServiceAccount": "", "User": GROUP, "Group": GROUP}


class BindingStrategy(Strategy):
    creates_on_update = True

    def check_name(self, name: str) -> Sequence[str]:
        return names.path_segment(name)

    def default(self, draft: Obj) -> None:
        draft["roleRef"]["apiGroup"] = draft["roleRef"]["apiGroup"] or GROUP
        for subject in draft.get("subjects", ()):
            if group := _SUBJECT_GROUPS.get(subject["kind"]):
                subject.setdefault("apiGroup", group)

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        escalation.check_binding(call, draft, None)

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        escalation.check_binding(call, draft, old)

    def validate(self, obj: Obj) -> Errors:
        role, namespaced = obj["roleRef"], obj["kind"] == "RoleBinding"
        yield from checks.one_of("roleRef.apiGroup", role["apiGroup"], (GROUP,))
        yield from checks.one_of(
            "roleRef.kind", role["kind"], ("Role", "ClusterRole") if namespaced else ("ClusterRole",)
        )
        if not role["name"]:
            yield field.required("roleRef.name")
        yield from checks.follows(names.path_segment, "roleRef.name", role["name"])
        for index, subject in enumerate(obj.get("subjects", ())):
            yield from _validate_subject(f"subjects[{index}]", subject, namespaced=namespaced)

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from self.validate(new)
        if (role := new["roleRef"]) != old["roleRef"]:
            shown = {"APIGroup": role["apiGroup"], "Kind": role["kind"], "Name": role["name"]}
            yield field.invalid("roleRef", shown, "cannot change roleRef")


def _validate_subject(path: str, subject: Obj, *, namespaced: bool) -> Errors:
    kind, name = subject["kind"], subject["name"]
    if not name:
        yield field.required(f"{path}.name")
    elif kind == "ServiceAccount":
        yield from checks.follows(names.dns_subdomain, f"{path}.name", name)
    if kind not in _SUBJECT_GROUPS:
        yield field.unsupported(f"{path}.kind", kind, _SUBJECT_GROUPS)
        return
    yield from checks.one_of(f"{path}.apiGroup", subject.get("apiGroup", ""), (_SUBJECT_GROUPS[kind],))
    if kind == "ServiceAccount" and not namespaced and "namespace" not in subject:
        yield field.required(f"{path}.namespace")


def _subjects_column(kind: str) -> Column:
    def cell(binding: Obj, now: float) -> str:
        return ", ".join(
            f"{subject.get('namespace', '')}/{subject['name']}" if kind == "ServiceAccount" else subject["name"]
            for subject in binding.get("subjects", ())
            if subject["kind"] == kind
        )

    return Column(f"{kind}s", cell, priority=1)


def _bindings(kind: str, *, namespaced: bool) -> Resource:
    role = Column("Role", lambda obj, now: f"{obj['roleRef']['kind']}/{obj['roleRef']['name']}")
    return Resource(
        api_version=API_VERSION,
        kind=kind,
        plural=f"{kind.lower()}s",
        namespaced=namespaced,
        strategy=BindingStrategy(),
        columns=(NAME, role, AGE, *map(_subjects_column, ("User", "Group", "ServiceAccount"))),
    )


ROLE_BINDINGS = _bindings("RoleBinding", namespaced=True)
CLUSTER_ROLE_BINDINGS = _bindings("ClusterRoleBinding", namespaced=False)
