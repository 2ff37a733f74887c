"""OpenShift's smaller plugins for pods.

Upstream: scheduler/nodeenv, storage/csiinlinevolumesecurity and storage/performantsecuritypolicy.
"""

from collections.abc import Mapping

from fakeapi.meta import errors, selectors
from fakeapi.meta.objects import NOTHING, Obj, dig, labels_of
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.core.node import NODES
from fakeapi.resources.openshift.config.singletons import SCHEDULERS, spec_of, text
from fakeapi.resources.storage.csi import CSI_DRIVERS
from fakeapi.rest.interfaces import Admission, Call

from ..errors import forbidden
from ..namespace_placement import NODE_SELECTOR, add_node_selector, namespace_annotations
from ..pod_templates import TEMPLATES, template_of

_LEVELS = ("privileged", "baseline", "restricted")
_DRIVER_LEVEL = "security.openshift.io/csi-ephemeral-volume-profile"
_CHANGE_POLICIES = (
    ("fsgroup-change-policy", "fsGroupChangePolicy", "fsGroupPolicy", ("OnRootMismatch", "Always")),
    ("selinux-change-policy", "seLinuxChangePolicy", "selinuxPolicy", ("MountOption", "Recursive")),
)


def _namespace_labels(call: Call) -> Mapping[str, str]:
    namespace = call.registry.find(NAMESPACES, ("", call.namespace))
    return NOTHING if namespace is None else labels_of(namespace)


class OriginPodNodeEnvironment(Admission):
    """A pod gets its project's node selector, or else the cluster's."""

    resources = ("pods",)
    operations = ("CREATE",)

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        assert draft is not None
        if NODE_SELECTOR in (annotations := namespace_annotations(call)):
            return
        default = text(spec_of(call.registry, SCHEDULERS), "defaultNodeSelector")
        wanted = add_node_selector(call, draft, annotations.get("openshift.io/node-selector", default), "project")
        if not wanted or (name := draft["spec"].get("nodeName")) is None:
            return
        if (node := call.registry.find(NODES, ("", name))) is None:
            why = f'cannot validate project node label selector: node "{name}" not found'
            raise errors.forbidden(call.resource, call.name, why)
        if not selectors.of_labels(wanted).matches(labels_of(node)):
            raise errors.forbidden(call.resource, call.name, "pod node name conflicts with project node label selector")


class ServiceCaVolume(Admission):
    """The volume with a service account's token also has the service CA. Upstream patches ServiceAccount."""

    resources = ("pods",)
    operations = ("CREATE",)

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        files = [{"key": "service-ca.crt", "path": "service-ca.crt"}]
        source = {"configMap": {"name": "openshift-service-ca.crt", "items": files}}
        for volume in dig(draft, "spec", "volumes", default=()):
            sources = dig(volume, "projected", "sources")
            if volume["name"].startswith("kube-api-access-") and sources and source not in sources:
                sources.append(source)


class CSIInlineVolumeSecurity(Admission):
    """A CSI driver's inline volumes need a namespace that is as privileged as the driver's label says.

    A driver without a CSIDriver passes, since a test seldom installs the drivers that its real cluster has.
    """

    resources = ("pods", *TEMPLATES)
    operations = ("CREATE",)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        for volume in dig(template_of(call, new), "spec", "volumes", default=()):
            name = dig(volume, "csi", "driver")
            if name is None or (driver := call.registry.find(CSI_DRIVERS, ("", name))) is None:
                continue
            if (needed := labels_of(driver).get(_DRIVER_LEVEL, "privileged")) not in _LEVELS:
                why = f"invalid label {_DRIVER_LEVEL} for CSIDriver {name}: must be one of {', '.join(_LEVELS)}"
                raise forbidden(call, new, why)
            for mode in ("enforce", "warn"):
                level = _namespace_labels(call).get(f"pod-security.kubernetes.io/{mode}", "restricted")
                if level not in _LEVELS[: _LEVELS.index(needed) + 1]:
                    lack = f"namespace {call.namespace} has a pod security {mode} level that is lower than {needed}"
                    message = f"{call.name} uses an inline volume provided by CSIDriver {name} and {lack}"
                    if mode == "enforce":
                        raise forbidden(call, new, message)
                    call.warn(message)


class PerformantSecurityPolicy(Admission):
    """A namespace's labels say how the volumes of its pods are to be relabelled."""

    resources = ("pods",)
    operations = ("CREATE",)

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        assert draft is not None
        for suffix, name, title, supported in _CHANGE_POLICIES:
            value = _namespace_labels(call).get(label := f"storage.openshift.io/{suffix}")
            if value in supported:
                draft["spec"].setdefault("securityContext", {}).setdefault(name, value)
            elif value is not None:
                call.warn(f"found {label} label with invalid {title}: {value} on {call.namespace} namespace")
