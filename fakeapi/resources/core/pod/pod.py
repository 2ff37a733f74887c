"""Pod."""

from collections.abc import Iterable

from fakeapi.helpers.pod_state import is_finished
from fakeapi.meta import addresses, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, annotations_of, merged, name_of, put
from fakeapi.rest.columns import selectable
from fakeapi.rest.interfaces import STATUS, Call, Resource, Subresource
from fakeapi.rest.strategy import Strategy, WriteContext

from ..podspec import template_warnings
from ..podspec.containers import validate_image_spelling
from ..podspec.defaults import default_pod_spec, drop_disabled, keep_refused_empties
from ..podspec.validation import validate_annotations, validate_spec
from ..proxy import POD_PROXY
from . import creation, status, table, updates
from .binding import BINDING, BindingREST
from .containerlog import LOG
from .eviction import EVICTION
from .exec import ATTACH, EXEC
from .portforward import PORT_FORWARD


class PodStrategy(Strategy):
    counts_generations = True
    returns_deleted = True
    status_keeps = ("ownerReferences", "deletionTimestamp")

    def default(self, draft: Obj) -> None:
        default_pod_spec(draft["spec"])
        keep_refused_empties(draft, "spec")

    def default_status(self, draft: Obj) -> None:
        status.default_status(draft["status"])

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        drop_disabled(draft["spec"])
        draft["status"] = creation.initial_status(draft["spec"], draft["metadata"]["creationTimestamp"])
        creation.merge_label_keys(draft)
        creation.copy_apparmor_annotations(draft)

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        drop_disabled(draft["spec"])

    def prepare_status(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        status.keep_unsent(draft["status"], old["status"])

    def validate(self, obj: Obj) -> Errors:
        spec = obj["spec"]
        yield from validate_annotations("metadata.annotations", annotations_of(obj), spec)
        yield from validate_spec("spec", spec, name_of(obj))
        if "serviceAccountName" not in spec:
            yield from _tokens_without_account(spec)
        for section in updates.SECTIONS:
            for index, container in enumerate(spec.get(section) or ()):
                yield from validate_image_spelling(f"spec.{section}[{index}]", container)

    def validate_create(self, obj: Obj) -> Errors:
        yield from self.validate(obj)
        yield from creation.validate_new(obj)

    def as_created(self, obj: Obj) -> Obj:
        created: Obj = merged(obj, {"spec": {"ephemeralContainers": None}})
        return created

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        if new["spec"] == old["spec"] and annotations_of(new) == annotations_of(old):
            return
        yield from self.validate(new)
        yield from updates.validate_annotation_changes(new, old)
        yield from updates.validate_spec_changes(new["spec"], old["spec"])

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        if annotations_of(new) != annotations_of(old):
            yield from updates.validate_annotation_changes(new, old)
            yield from validate_annotations("metadata.annotations", annotations_of(new), new["spec"])
        yield from status.validate_status(new, old)

    def warnings(self, new: Obj, old: Obj | None) -> Iterable[str]:
        if old is not None:
            return
        if problems := names.dns_label(name_of(new)):
            surprise = "this is used in the Pod's hostname, which can result in surprising behavior"
            yield f"metadata.name: {surprise}; a DNS label is recommended: [{' '.join(problems)}]"
        yield from template_warnings("", new)

    def status_warnings(self, new: Obj, old: Obj) -> Iterable[str]:
        for name in ("podIPs", "hostIPs"):
            for index, entry in enumerate(new["status"].get(name, ())):
                yield from addresses.ip_warnings(f"status.{name}[{index}].ip", entry["ip"])

    def grace_period(self, obj: Obj, requested: int | None) -> int:
        if "nodeName" not in obj["spec"] or is_finished(obj):
            return 0
        return obj["spec"]["terminationGracePeriodSeconds"] if requested is None else requested


def _tokens_without_account(spec: Obj) -> Errors:
    for index, volume in enumerate(spec.get("volumes", ())):
        for position, source in enumerate(volume.get("projected", {}).get("sources") or ()):
            if "serviceAccountToken" in source:
                at = f"spec.volumes[{index}].projected.sources[{position}].serviceAccountToken"
                yield field.forbidden(at, "must not be specified when serviceAccountName is not set")


def _keep_metadata(draft: Obj, old: Obj) -> None:
    for name in ("labels", "annotations", "finalizers", "ownerReferences"):
        put(draft["metadata"], name, old["metadata"].get(name))


class EphemeralContainersStrategy(PodStrategy):
    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        drop_disabled(sent := draft["spec"])
        _keep_metadata(draft, old)
        draft["spec"] = dict(old["spec"])
        put(draft["spec"], "ephemeralContainers", sent.get("ephemeralContainers"))

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from self.validate(new)
        yield from updates.validate_ephemeral_changes(new, old)


class ResizeStrategy(PodStrategy):
    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        _keep_metadata(draft, old)
        draft["spec"] = updates.resized(draft["spec"], old["spec"])

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from updates.refuse_any_resize(old) or (*self.validate(new), *updates.validate_resize(new, old))


PODS = Resource(
    api_version="v1",
    kind="Pod",
    plural="pods",
    short_names=("po",),
    categories=("all",),
    namespaced=True,
    strategy=PodStrategy(),
    subresources=(
        ATTACH,
        BINDING,
        Subresource("ephemeralcontainers", strategy=EphemeralContainersStrategy()),
        EVICTION,
        EXEC,
        LOG,
        PORT_FORWARD,
        POD_PROXY,
        Subresource("resize", strategy=ResizeStrategy()),
        STATUS,
    ),
    columns=table.COLUMNS,
    row_conditions=table.row_conditions,
    fields={
        **selectable("spec.nodeName", "spec.restartPolicy", "spec.schedulerName", "spec.serviceAccountName"),
        **selectable("spec.hostNetwork", missing="false"),
        **selectable("status.phase", "status.podIP", "status.nominatedNodeName"),
        "status.podIPs": lambda pod: "",  # the real server accepts this one, and never fills it
        "spec.host": lambda pod: pod["spec"].get("nodeName", ""),
    },
)


class _BindingsREST(BindingREST):
    def on_pod(self, call: Call) -> Call:
        return call.inner(resource=PODS)


BINDINGS = Resource(
    api_version="v1",
    kind="Binding",
    plural="bindings",
    namespaced=True,
    verbs=("create",),
    storage=_BindingsREST(),
)
