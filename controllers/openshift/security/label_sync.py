"""Labels a namespace with the Pod Security level of the loosest constraint that its service accounts may use.

Upstream: pkg/psalabelsyncer.
"""

from collections.abc import Iterable

from fakeapi.meta.identity import account_user
from fakeapi.meta.objects import Key, Obj, annotations_of, dig, is_terminating, labels_of, name_of, namespace_of
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.core.serviceaccount import SERVICE_ACCOUNTS
from fakeapi.resources.openshift.security.constraints import SECURITY_CONTEXT_CONSTRAINTS
from fakeapi.resources.openshift.security.enforcement.matching import may_use
from fakeapi.resources.openshift.security.ranges import UID_RANGE
from fakeapi.resources.rbac.binding import CLUSTER_ROLE_BINDINGS, ROLE_BINDINGS
from fakeapi.resources.rbac.role import CLUSTER_ROLES, ROLES

from ..base import OpenShiftController

_PREFIX = "pod-security.kubernetes.io/"
_SYNC, _SUFFICIENT = (
    "security.openshift.io/scc.podSecurityLabelSync",
    "security.openshift.io/MinimallySufficientPodSecurityStandard",
)
_LEVELS = ("privileged", "baseline", "restricted")
_PRIVILEGED_NAMESPACES = ("default", "kube-system", "kube-public")
_NEVER_SYNCED = (*_PRIVILEGED_NAMESPACES, "kube-node-lease", "openshift")
_HOST_FLAGS = ("HostDirVolumePlugin", "HostIPC", "HostNetwork", "HostPID", "HostPorts", "PrivilegedContainer")
_BASELINE_CAPABILITIES = {
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE"),
    *("SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
}
_BASELINE_SELINUX_TYPES = ("", "container_t", "container_init_t", "container_kvm_t", "container_engine_t")
_RESTRICTED_VOLUMES = {
    *("configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image", "none", "persistentVolumeClaim"),
    *("projected", "secret"),
}
_EVERY_NAMESPACE = ("", "")


def level_of(scc: Obj) -> str:
    """Returns the strictest level that admits all the pods that a constraint does."""
    capabilities = {*(scc["allowedCapabilities"] or ()), *(scc["defaultAddCapabilities"] or ())}
    selinux, user = scc["seLinuxContext"].get("seLinuxOptions", {}), scc["runAsUser"]
    if (
        any(scc[f"allow{flag}"] for flag in _HOST_FLAGS)
        or capabilities - _BASELINE_CAPABILITIES
        or scc.get("allowedUnsafeSysctls")
        or scc["seLinuxContext"]["type"] == "RunAsAny"
        or selinux.keys() & {"user", "role"}
        or selinux.get("type", "") not in _BASELINE_SELINUX_TYPES
        or {"*", "unconfined"}.intersection(scc.get("seccompProfiles", ()))
    ):
        return "privileged"
    is_loose = (
        user["type"] == "RunAsAny"
        or 0 in (user.get("uid"), user.get("uidRangeMin"))
        or scc.get("allowPrivilegeEscalation", True)
        or "ALL" not in (scc["requiredDropCapabilities"] or ())
        or capabilities - {"NET_BIND_SERVICE"}
        or not scc.get("seccompProfiles")
        or set(scc["volumes"] or ()) - _RESTRICTED_VOLUMES
    )
    return "baseline" if is_loose else "restricted"


def _is_synced(namespace: Obj) -> bool:
    name, wish = name_of(namespace), labels_of(namespace).get(_SYNC)
    return name not in _NEVER_SYNCED and wish != "false" and (wish == "true" or not name.startswith("openshift-"))


def _its_namespace(old: Obj | None, new: Obj | None) -> Iterable[Key]:
    """What is in no namespace concerns them all."""
    return [("", namespace_of(new or old or {}))]


class LabelSyncController(OpenShiftController):
    manager = "pod-security-admission-label-synchronization-controller"
    name = component = "pod-security-label-sync"
    resource = NAMESPACES

    def start(self) -> None:
        super().start()
        policy = ROLES, ROLE_BINDINGS, CLUSTER_ROLES, CLUSTER_ROLE_BINDINGS
        for resource in (SERVICE_ACCOUNTS, SECURITY_CONTEXT_CONSTRAINTS, *policy):
            self.watch(resource, _its_namespace)

    async def reconcile(self, key: Key) -> None:
        for each in self.api.table(NAMESPACES).rows if key == _EVERY_NAMESPACE else ():
            self.enqueue(each)
        if (namespace := self.api.find(NAMESPACES, key)) is None or is_terminating(namespace):
            return
        if key[1] in _PRIVILEGED_NAMESPACES:
            labels = {_PREFIX + mode: "privileged" for mode in ("enforce", "audit", "warn")}
            await self._set(namespace, labels, {})
        elif _is_synced(namespace) and UID_RANGE in annotations_of(namespace) and (level := self._level(key[1])):
            labels = {_PREFIX + mode: level for mode in ("audit", "warn")}
            labels |= {f"{label}-version": "latest" for label in labels}
            own = {label: value for label, value in labels.items() if self._may_set(namespace, label)}
            await self._set(namespace, own, {_SUFFICIENT: level})

    def _level(self, namespace: str) -> str | None:
        users = [account_user(namespace, name_of(each)) for each in self.api.in_namespace(SERVICE_ACCOUNTS, namespace)]
        for scc in sorted(self.api.lookup(SECURITY_CONTEXT_CONSTRAINTS), key=lambda scc: _LEVELS.index(level_of(scc))):
            if any(may_use(self.api.authorizer, user, scc, namespace) for user in users):
                return level_of(scc)
        return None

    def _may_set(self, namespace: Obj, label: str) -> bool:
        """A label that someone else has set stays, unless the namespace asks to be synced."""
        return labels_of(namespace).get(_SYNC) == "true" or not any(
            entry.get("manager") != self.manager
            and dig(entry, "fieldsV1", "f:metadata", "f:labels", f"f:{label}") == {}
            for entry in namespace["metadata"].get("managedFields", ())
        )

    async def _set(self, namespace: Obj, labels: dict[str, str], annotations: dict[str, str]) -> None:
        if labels.items() - labels_of(namespace).items() or annotations.items() - annotations_of(namespace).items():
            await self.api.patch(NAMESPACES, namespace, {"metadata": {"labels": labels, "annotations": annotations}})
