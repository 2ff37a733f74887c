"""What one kind does differently on the write path. Upstream: RESTCreateStrategy and RESTUpdateStrategy."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from fakeapi.meta import names
from fakeapi.meta.field import FieldError
from fakeapi.meta.identity import User
from fakeapi.meta.objects import Obj
from fakeapi.schema.decode import zero

from .reader import APIResource, ClusterView


class WriteContext(Protocol):
    """The part of a `Call` that a strategy sees. It can read the cluster through `registry`, but not write to it."""

    @property
    def registry(self) -> ClusterView: ...
    @property
    def resource(self) -> APIResource: ...
    @property
    def verb(self) -> str: ...
    @property
    def namespace(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def subresource(self) -> str: ...
    @property
    def user(self) -> User: ...
    @property
    def dry_run(self) -> bool: ...
    def warn(self, message: str) -> None: ...


class Strategy:
    """Hooks, in the order in which they run. They may edit only a `draft`: stored objects never change.

    A draft is decoded already, so its types are right and its structs are present (see `schema.decode`). What a hook
    adds is not decoded again, and must be in that same form. Metadata is validated for every kind.
    """

    counts_generations = False
    creates_on_update = False
    needs_resource_version = False
    """An update without a resource version is refused."""
    returns_deleted = False
    """A delete answers with the object, and not with a Status."""
    default_propagation = "Background"
    allows_bare_finalizers = False
    """Finalizers need no domain."""
    suffixes_names = True
    """Five random characters follow `generateName`. Otherwise the name is that text alone."""
    validates_metadata_last = False
    """A create's faults in the metadata are named only if the object has no others."""
    rechecks_name_prefix = True
    """An update is refused if `generateName` is no valid start of a name. Otherwise only `/` and `%` are refused."""
    invalid_in_group: str | None = None
    """The group that a refusal as invalid names, where it is not the resource's."""
    status_keeps: tuple[str, ...] = ()
    """Metadata that a write to `status` cannot change."""
    status_unowned: tuple[str, ...] = ()
    """What else a write to `status` gains no ownership of: `metadata`, or one field deeper, as `metadata.labels`."""
    built_in = True
    """It takes protobuf and strategic merge patches, and the items of its lists do not repeat their kind."""

    def check_name(self, name: str) -> Sequence[str]:
        return names.dns_subdomain(name)

    def default(self, draft: Obj) -> None:
        """Runs on every write but those to `status`."""

    def default_status(self, draft: Obj) -> None:
        """Runs on every write, and may edit only `draft["status"]`."""

    def unowned(self, call: WriteContext, draft: Obj) -> tuple[str, ...]:
        """The top-level fields that this write cannot set, and so gains no ownership of."""
        if call.subresource == "status":
            return (*(name for name in draft if name not in ("status", "metadata")), *self.status_unowned)
        return ("status",) if "status" in call.resource.subresource else ()

    def reset_status(self, draft: Obj, old: Obj | None, call: WriteContext) -> None:
        """For a kind with a `status` subresource, on any other write. Afterwards the status may be the stored one."""
        field = call.resource.schema.fields.get("status")
        if old is not None and "status" in old:
            draft["status"] = old["status"]
        elif old is None and field is not None and self.built_in and not field.pointer:
            draft["status"] = zero(field.schema)
        else:
            draft.pop("status", None)

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        """The draft has its name and UID by now."""

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        pass

    def prepare_status(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        """May edit only `draft["status"]`."""

    def is_new_generation(self, new: Obj, old: Obj) -> bool:
        return new.get("spec") != old.get("spec")

    def validate(self, obj: Obj) -> Iterable[FieldError]:
        return ()

    def validate_create(self, obj: Obj) -> Iterable[FieldError]:
        return self.validate(obj)

    def as_created(self, obj: Obj) -> Obj:
        """Returns the object without what only an update can add, so that an imported one is valid as a create."""
        return obj

    def validate_update(self, new: Obj, old: Obj) -> Iterable[FieldError]:
        return self.validate(new)

    def validate_status(self, new: Obj, old: Obj) -> Iterable[FieldError]:
        return ()

    def warnings(self, new: Obj, old: Obj | None) -> Iterable[str]:
        """Returns the warnings for an outside client whose create or update is valid."""
        return ()

    def status_warnings(self, new: Obj, old: Obj) -> Iterable[str]:
        """Returns the warnings for an outside client whose write to `status` is valid."""
        return ()

    def before_commit(self, draft: Obj, old: Obj | None, call: WriteContext) -> None:
        """Nothing else runs between this and the commit, so here a kind can make sure that something is unique."""

    def grace_period(self, obj: Obj, requested: int | None) -> int | None:
        """How long a deleted object stays. None for a kind that knows no grace."""
        return None

    def on_delete(self, marked: Obj, call: WriteContext) -> Obj:
        """The object as it is when first marked for deletion. Only `marked` and its metadata are fresh dicts."""
        return marked

    def holds(self, obj: Obj) -> bool:
        """Whether something other than `metadata.finalizers` keeps a deleted object from going."""
        return False
