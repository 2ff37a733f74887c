"""RuntimeClass. Upstream: pkg/registry/node/runtimeclass."""

from collections.abc import Iterator

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy

from ..core.podspec.placement import validate_tolerations
from ..core.podspec.resources import validate_requirements
from ..core.podspec.warnings import OLD_NODE_LABELS

_TOLERATIONS = "scheduling.tolerations"


def _validate_distinct(tolerations: list[Obj]) -> Errors:
    """Tolerations that differ only in their seconds count as the same."""
    seen = []
    for index, toleration in enumerate(tolerations):
        parts = {name.title(): toleration.get(name, "") for name in ("key", "operator", "value", "effect")}
        if parts in seen:
            shown = parts | {"TolerationSeconds": toleration.get("tolerationSeconds")}
            yield field.duplicate(f"{_TOLERATIONS}[{index}]", shown)
        seen.append(parts)


class RuntimeClassStrategy(Strategy):
    creates_on_update = True
    needs_resource_version = True
    allows_bare_finalizers = True

    def validate(self, obj: Obj) -> Errors:
        yield from checks.follows(names.dns_label, "handler", obj["handler"])
        if overhead := dig(obj, "overhead", "podFixed"):
            yield from validate_requirements("overhead", {"limits": overhead}, {})
        yield from checks.labels("scheduling.nodeSelector", dig(obj, "scheduling", "nodeSelector", default={}))
        tolerations = dig(obj, "scheduling", "tolerations", default=[])
        yield from validate_tolerations(f"{_TOLERATIONS}.tolerations", tolerations)
        yield from _validate_distinct(tolerations)

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from self.validate(new)
        yield from checks.unchanged("handler", new["handler"], old["handler"])

    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        for key in dig(new, "scheduling", "nodeSelector", default=()):
            if why := OLD_NODE_LABELS.get(key):
                yield f"scheduling.nodeSelector: {why}"


RUNTIME_CLASSES = Resource(
    api_version="node.k8s.io/v1",
    kind="RuntimeClass",
    plural="runtimeclasses",
    namespaced=False,
    strategy=RuntimeClassStrategy(),
    columns=(NAME, Column("Handler", lambda obj, now: obj["handler"]), AGE),
)
