"""SecurityContextConstraints. The plugins in `admission/openshift/` complete their checks and enforce them."""

from collections.abc import Callable
from typing import Any

from fakeapi.meta import checks, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig
from fakeapi.resources.stand_in import CustomLikeStrategy
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import Resource


class ConstraintsStrategy(CustomLikeStrategy):
    def validate(self, obj: Obj) -> Errors:
        if (priority := obj.get("priority") or 0) < 0:
            yield field.invalid("priority", priority, "priority cannot be negative")
        for name, supported in (
            ("runAsUser", ("MustRunAs", "MustRunAsNonRoot", "MustRunAsRange", "RunAsAny")),
            ("seLinuxContext", ("MustRunAs", "RunAsAny")),
        ):
            yield from checks.one_of(f"{name}.type", dig(obj, name, "type", default=""), supported)


def _cell(*path: str) -> Callable[[Obj, float], Any]:
    def cell(obj: Obj, now: float) -> str:
        value = dig(obj, *path)
        return "<no value>" if value is None else value if isinstance(value, str) else field.show(value)

    return cell


SECURITY_CONTEXT_CONSTRAINTS = Resource(
    api_version="security.openshift.io/v1",
    kind="SecurityContextConstraints",
    plural="securitycontextconstraints",
    own_singular="securitycontextconstraint",
    short_names=("scc",),
    namespaced=False,
    strategy=ConstraintsStrategy(),
    columns=(
        NAME,
        Column("Priv", _cell("allowPrivilegedContainer")),
        Column("Caps", _cell("allowedCapabilities")),
        Column("SELinux", _cell("seLinuxContext", "type")),
        Column("RunAsUser", _cell("runAsUser", "type")),
        Column("FSGroup", _cell("fsGroup", "type")),
        Column("SupGroup", _cell("supplementalGroups", "type")),
        Column("Priority", _cell("priority")),
        Column("ReadOnlyRootFS", _cell("readOnlyRootFilesystem")),
        Column("Volumes", _cell("volumes")),
    ),
)
