"""Namespace, and the namespaces of a new cluster. Upstream: pkg/registry/core/namespace."""

from collections.abc import Sequence

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, is_terminating
from fakeapi.meta.settings import Settings
from fakeapi.resources.install import Bootstrap
from fakeapi.rest.columns import AGE, NAME, Column, selectable
from fakeapi.rest.interfaces import ALL_VERBS, STATUS, Resource, Subresource
from fakeapi.rest.strategy import Strategy, WriteContext

NAME_LABEL = "kubernetes.io/metadata.name"
FINALIZER = "kubernetes"
"""In `spec.finalizers`, until the namespace controller has deleted all content."""


def _check_finalizer(path: str, finalizer: str) -> Errors:
    yield from checks.follows(names.qualified_name, path, finalizer)
    if "/" not in finalizer and finalizer not in (FINALIZER, "orphan", "foregroundDeletion"):
        yield field.invalid(path, finalizer, "name is neither a standard finalizer name nor is it fully qualified")


class NamespaceStrategy(Strategy):
    returns_deleted = True

    def check_name(self, name: str) -> Sequence[str]:
        return names.dns_label(name)

    def default(self, draft: Obj) -> None:
        if name := draft["metadata"].get("name"):
            draft["metadata"].setdefault("labels", {})[NAME_LABEL] = name

    def default_status(self, draft: Obj) -> None:
        draft["status"].setdefault("phase", "Active")

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        if not names.label_value(call.name):  # a generated name is known only now, and is not refused as a label too
            self.default(draft)
        draft["status"] = {"phase": "Active"}
        if FINALIZER not in (finalizers := draft["spec"].setdefault("finalizers", [])):
            finalizers.append(FINALIZER)

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        if call.subresource != "finalize":
            draft["spec"] = old["spec"]

    def prepare_status(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        meta = draft["metadata"]
        meta["labels"] = meta.get("labels", {}) | {NAME_LABEL: meta["name"]}

    def validate_create(self, obj: Obj) -> Errors:
        for finalizer in obj["spec"]["finalizers"]:
            yield from _check_finalizer("spec.finalizers", finalizer)

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        for index, finalizer in enumerate(new["spec"].get("finalizers", ())):
            yield from _check_finalizer(f"spec.finalizers[{index}]", finalizer)

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        wanted, state = ("Terminating", "not empty") if is_terminating(new) else ("Active", "empty")
        if (phase := new["status"]["phase"]) != wanted:
            yield field.invalid("status.Phase", phase, f"may only be '{wanted}' if `deletionTimestamp` is {state}")

    def on_delete(self, marked: Obj, call: WriteContext) -> Obj:
        del marked["metadata"]["deletionGracePeriodSeconds"]
        return marked | {"status": marked["status"] | {"phase": "Terminating"}}

    def holds(self, obj: Obj) -> bool:
        return bool(obj["spec"].get("finalizers"))


NAMESPACES = Resource(
    api_version="v1",
    kind="Namespace",
    plural="namespaces",
    short_names=("ns",),
    namespaced=False,
    selects_namespace=False,
    verbs=tuple(verb for verb in ALL_VERBS if verb != "deletecollection"),
    strategy=NamespaceStrategy(),
    subresources=(Subresource("finalize", verbs=("update",)), STATUS),
    fields=selectable("status.phase"),
    columns=(NAME, Column("Status", lambda obj, now: obj["status"]["phase"]), AGE),
)


def _system_namespaces(settings: Settings) -> list[Obj]:
    return [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}
        for name in ("default", "kube-system", "kube-public", "kube-node-lease")
    ]


SYSTEM_NAMESPACES = Bootstrap(0, _system_namespaces)
