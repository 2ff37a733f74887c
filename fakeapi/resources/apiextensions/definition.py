"""CustomResourceDefinition."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from fakeapi.meta.errors import ApiError
from fakeapi.meta.field import FieldError, quote
from fakeapi.meta.identity import API_SERVER_USER
from fakeapi.meta.objects import Obj, dig, is_terminating, name_of, put
from fakeapi.registry.stored import Stored
from fakeapi.resources.admissionregistration import client_config
from fakeapi.rest.interfaces import STATUS, Call, Registry, Resource
from fakeapi.rest.options import Edit
from fakeapi.rest.reader import Reader
from fakeapi.rest.strategy import Strategy, WriteContext

from .. import empty_values
from . import naming, validation
from .version_validation import unknown_formats

CLEANUP = "customresourcecleanup.apiextensions.k8s.io"
MANAGER = "kube-apiserver"


def storage_version(crd: Obj) -> str | None:
    return next((version["name"] for version in crd["spec"]["versions"] or () if version["storage"]), None)


def _keep_empty_dependencies(draft: Obj, call: WriteContext) -> None:
    """Of the keywords that are not supported, this one is refused even if it is empty."""
    for props, name in empty_values.sent_empty(call, draft, "spec"):
        if name == "dependencies":
            props[name] = {}


class DefinitionStrategy(Strategy):
    counts_generations = True
    needs_resource_version = True
    allows_bare_finalizers = True
    rechecks_name_prefix = False
    status_unowned = ("metadata",)

    def default(self, draft: Obj) -> None:
        spec = draft["spec"]
        if kind := spec["names"]["kind"]:
            spec["names"].setdefault("singular", kind.lower())
            spec["names"].setdefault("listKind", f"{kind}List")
        spec.setdefault("conversion", {"strategy": "None"})
        if (config := dig(spec, "conversion", "webhook", "clientConfig")) is not None:
            client_config.default(config)
        elif not dig(spec, "conversion", "webhook", "conversionReviewVersions"):
            spec["conversion"].pop("webhook", None)  # the real server's internal form has no place for an empty one

    def default_status(self, draft: Obj) -> None:
        if not draft["status"]["storedVersions"] and (version := storage_version(draft)) is not None:
            draft["status"]["storedVersions"] = [version]

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        self.default_status(draft)
        _keep_empty_dependencies(draft, call)

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        _keep_empty_dependencies(draft, call)
        stored = draft["status"]["storedVersions"] or []
        if (version := storage_version(draft)) is not None and version not in stored:
            draft["status"] = draft["status"] | {"storedVersions": [*stored, version]}

    def validate_create(self, obj: Obj) -> Iterable[FieldError]:
        return validation.validate(obj, None)

    def validate_update(self, new: Obj, old: Obj) -> Iterable[FieldError]:
        return validation.validate(new, old)

    def validate_status(self, new: Obj, old: Obj) -> Iterable[FieldError]:
        return validation.accepted_names(new)

    def warnings(self, new: Obj, old: Obj | None) -> Iterable[str]:
        from fakeapi.schema.structural import Structural

        known = set(unknown_formats(old)) if old else set()
        yield from (f"unrecognized format {quote(name)}" for name in unknown_formats(new) if name not in known)
        for version in new["spec"]["versions"]:
            yield from Structural(version["schema"]["openAPIV3Schema"], name_of(new)).unenforced

    def on_delete(self, marked: Obj, call: WriteContext) -> Obj:
        """The first delete only asks for the clean-up: it sets no grace period, generation or propagation."""
        meta = call.registry.table(call.resource).rows[(call.namespace, call.name)].obj["metadata"] | {
            "deletionTimestamp": marked["metadata"]["deletionTimestamp"]
        }
        put(meta, "finalizers", list(dict.fromkeys([*meta.get("finalizers", ()), CLEANUP])))
        message = "CustomResourceDefinition marked for deletion; CustomResource deletion will begin soon"
        now = call.registry.clock.stamp()
        status = naming.with_condition(marked["status"], "Terminating", True, "InstanceDeletionPending", message, now)
        return marked | {"metadata": meta, "status": status}


class DefinitionREST(Stored):
    """Establishes a definition before it answers, so that the client's next request finds the kind."""

    async def create(self, call: Call, draft: Obj) -> Obj:
        return await self._followed_up(call, await super().create(call, draft))

    async def update(self, call: Call, edit: Edit) -> Obj:
        return await self._followed_up(call, await super().update(call, edit))

    async def apply(self, call: Call, config: Obj, edit: Edit, *, force: bool) -> Obj:
        return await self._followed_up(call, await super().apply(call, config, edit, force=force))

    async def _followed_up(self, call: Call, written: Obj) -> Obj:
        if not call.dry_run and not call.subresource:
            with suppress(ApiError):  # the write itself stands, and a controller tries this again
                await establish(call.registry, name_of(written))
        return written


DEFINITIONS = Resource(
    api_version="apiextensions.k8s.io/v1",
    kind="CustomResourceDefinition",
    plural="customresourcedefinitions",
    namespaced=False,
    short_names=("crd", "crds"),
    categories=("api-extensions",),
    subresources=(STATUS,),
    strategy=DefinitionStrategy(),
    storage=DefinitionREST(),
)


def status_updates(cluster: Reader, name: str, now: str) -> Iterator[Callable[[Obj], Obj]]:
    """Yields the changes that bring a definition's status up to date, in the steps that a real server takes.

    Write each change before asking for the next.
    """
    table = cluster.table(DEFINITIONS)

    def setting(decide: Callable[[Obj], Obj]) -> Callable[[Obj], Obj]:
        return lambda crd: crd | {"status": decide(crd)}

    for change in (
        setting(lambda crd: naming.approved(crd, now)),
        setting(lambda crd: naming.named(crd, table.lookup(naming.by_group, crd["spec"]["group"]), now)),
        setting(lambda crd: naming.established(crd, now)),
    ):
        if (crd := table.find(("", name))) is not None and not is_terminating(crd) and change(crd) != crd:
            yield change


async def establish(registry: Registry, name: str) -> None:
    call = Call(registry, "update", DEFINITIONS, "", name, "status", API_SERVER_USER, MANAGER)
    for change in status_updates(registry, name, registry.clock.stamp()):
        await registry.modify(call, change)
