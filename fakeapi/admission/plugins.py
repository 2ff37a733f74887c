"""Every admission plugin, in the order in which they run. Upstream: pkg/kubeapiserver/options/plugins.go."""

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import NamedTuple

from fakeapi.meta.settings import Settings
from fakeapi.rest.interfaces import Admission

from .chain import Chain
from .webhooks.dispatch import MutatingWebhooks


class Plugin(NamedTuple):
    name: str
    """What upstream's `--enable-admission-plugins` calls it. Several entries may share a name."""
    place: str
    """Its module in this package, and its class. The module is imported only if the plugin is on."""
    default: bool = True
    """It is on unless the settings turn it off."""
    openshift: bool = False
    """It runs only where OpenShift is served."""


PLUGINS = (
    Plugin("NamespaceLifecycle", "namespace_lifecycle:NamespaceLifecycle"),
    Plugin("NamespaceLifecycle", "namespace_lifecycle:ImmortalNamespaces"),
    Plugin("CreateOnUpdate", "create_on_update:CreateOnUpdate"),
    Plugin("LimitRanger", "limit_ranger:LimitRanger"),
    Plugin("ServiceAccount", "service_account:ServiceAccountAdmission"),
    Plugin("TaintNodesByCondition", "node_taint:TaintNodesByCondition", default=False),
    Plugin("PodSecurity", "pod_security.plugin:PodSecurity"),
    Plugin("PodSecurity", "pod_security.plugin:TemplateSecurity"),
    Plugin("PodSecurity", "pod_security.plugin:NamespaceSecurity"),
    Plugin("Priority", "priority:PodPriority"),
    Plugin("Priority", "priority:OneDefaultClass"),
    Plugin("DefaultTolerationSeconds", "default_tolerations:DefaultTolerationSeconds"),
    Plugin("DefaultStorageClass", "default_storage_class:DefaultStorageClass"),
    Plugin("StorageObjectInUseProtection", "storage_protection:StorageObjectInUseProtection"),
    Plugin("PersistentVolumeClaimResize", "claim_resize:PersistentVolumeClaimResize"),
    Plugin("RuntimeClass", "runtime_class:PodRuntimeClass"),
    Plugin("DefaultIngressClass", "default_ingress_class:DefaultIngressClass"),
    Plugin("CertificateApproval", "certificates:SignerPermissions"),
    Plugin("CertificateSubjectRestriction", "certificates:NoMasterCertificates"),
    Plugin("MutatingAdmissionWebhook", "webhooks.dispatch:MutatingWebhooks"),
    Plugin("ValidatingAdmissionPolicy", "policy.plugin:ValidatingAdmissionPolicy"),
    Plugin("ValidatingAdmissionWebhook", "webhooks.dispatch:ValidatingWebhooks"),
    Plugin("ObjectLimit", "object_limit:ObjectLimit"),
    Plugin("ObjectLimit", "object_limit:WorkloadSize"),
    # Quota comes last, so that nothing is booked for a write that another plugin refuses.
    Plugin("ResourceQuota", "resource_quota:QuotaAdmission"),
)
NAMES = frozenset(plugin.name for plugin in PLUGINS)


def _chosen(settings: Settings) -> Iterable[Plugin]:
    if unknown := (settings.enabled_admission | settings.disabled_admission) - NAMES:
        raise ValueError(f"no admission plugin is named {min(unknown)}; there are: {', '.join(sorted(NAMES))}")
    return (
        plugin
        for plugin in PLUGINS
        if (plugin.default or plugin.name in settings.enabled_admission)
        and plugin.name not in settings.disabled_admission
        and (settings.openshift or not plugin.openshift)
    )


def chain(settings: Settings) -> Admission:
    plugins: list[Admission] = []
    for plugin in _chosen(settings):
        kind = resolve_name(f"{__package__}.{plugin.place}")
        # After a webhook has changed an object, the plugins before it get another turn.
        plugins.append(kind(earlier=Chain(plugins)) if kind is MutatingWebhooks else kind())
    return Chain(plugins)
