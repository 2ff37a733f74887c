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


def _openshift(name: str, place: str, *, default: bool = False) -> Plugin:
    """Only those of OpenShift's plugins are on by default that do nothing until an object asks for them."""
    return Plugin(name, f"openshift.{place}", default, openshift=True)


PLUGINS = (
    Plugin("NamespaceLifecycle", "namespace_lifecycle:NamespaceLifecycle"),
    Plugin("NamespaceLifecycle", "namespace_lifecycle:ImmortalNamespaces"),
    Plugin("CreateOnUpdate", "create_on_update:CreateOnUpdate"),
    Plugin("LimitRanger", "limit_ranger:LimitRanger"),
    Plugin("ServiceAccount", "service_account:ServiceAccountAdmission"),
    Plugin("TaintNodesByCondition", "node_taint:TaintNodesByCondition", default=False),
    _openshift("security.openshift.io/ServiceCaVolume", "pods:ServiceCaVolume"),
    Plugin("PodSecurity", "pod_security.plugin:PodSecurity"),
    Plugin("PodSecurity", "pod_security.plugin:TemplateSecurity"),
    Plugin("PodSecurity", "pod_security.plugin:NamespaceSecurity"),
    _openshift("security.openshift.io/PodSecurity", "constraints:PodSecurity"),
    _openshift("security.openshift.io/PodSecurity", "constraints:TemplateSecurity"),
    Plugin("security.openshift.io/PodSecurity", "pod_security.plugin:NamespaceSecurity", default=False, openshift=True),
    Plugin("PodNodeSelector", "namespace_placement:PodNodeSelector", default=False),
    Plugin("Priority", "priority:PodPriority"),
    Plugin("Priority", "priority:OneDefaultClass"),
    Plugin("DefaultTolerationSeconds", "default_tolerations:DefaultTolerationSeconds"),
    Plugin("PodTolerationRestriction", "namespace_placement:PodTolerationRestriction", default=False),
    Plugin("DefaultStorageClass", "default_storage_class:DefaultStorageClass"),
    Plugin("StorageObjectInUseProtection", "storage_protection:StorageObjectInUseProtection"),
    Plugin(
        "OwnerReferencesPermissionEnforcement", "owner_references:OwnerReferencesPermissionEnforcement", default=False
    ),
    Plugin("PersistentVolumeClaimResize", "claim_resize:PersistentVolumeClaimResize"),
    Plugin("RuntimeClass", "runtime_class:PodRuntimeClass"),
    Plugin("DefaultIngressClass", "default_ingress_class:DefaultIngressClass"),
    Plugin("CertificateApproval", "certificates:SignerPermissions"),
    Plugin("CertificateSubjectRestriction", "certificates:NoMasterCertificates"),
    _openshift(
        "authorization.openshift.io/RestrictSubjectBindings", "subject_bindings:RestrictSubjectBindings", default=True
    ),
    _openshift("scheduling.openshift.io/OriginPodNodeEnvironment", "pods:OriginPodNodeEnvironment"),
    _openshift("network.openshift.io/ExternalIPRanger", "network:ExternalIPRanger"),
    _openshift("network.openshift.io/RestrictedEndpointsAdmission", "network:RestrictedEndpoints"),
    _openshift("image.openshift.io/ImagePolicy", "image_policy:ImagePolicy", default=True),
    _openshift("security.openshift.io/SecurityContextConstraint", "constraints:SecurityContextConstraint"),
    _openshift("security.openshift.io/SCCExecRestrictions", "constraints:SCCExecRestrictions"),
    _openshift("security.openshift.io/ValidateSecurityContextConstraints", "constraint_rules:ConstraintRules"),
    _openshift("fakeapi.test/ConstraintAdvice", "advice:ConstraintAdvice", default=True),
    _openshift("storage.openshift.io/CSIInlineVolumeSecurity", "pods:CSIInlineVolumeSecurity"),
    _openshift("storage.openshift.io/PerformantSecurityPolicy", "pods:PerformantSecurityPolicy"),
    _openshift("config.openshift.io/DenyDeleteClusterConfiguration", "config:DenyDeleteClusterConfiguration"),
    _openshift("config.openshift.io/ValidateConfiguration", "config:ValidateConfiguration"),
    _openshift("build.openshift.io/BuildConfigSecretInjector", "builds:BuildConfigSecretInjector", default=True),
    _openshift("build.openshift.io/BuildByStrategy", "builds:BuildByStrategy"),
    _openshift("image.openshift.io/ImageLimitRange", "image_limits:ImageLimitRange"),
    _openshift("route.openshift.io/RequiredRouteAnnotations", "routes:RequiredRouteAnnotations"),
    Plugin("MutatingAdmissionWebhook", "webhooks.dispatch:MutatingWebhooks"),
    Plugin("ValidatingAdmissionPolicy", "policy.plugin:ValidatingAdmissionPolicy"),
    Plugin("ValidatingAdmissionWebhook", "webhooks.dispatch:ValidatingWebhooks"),
    Plugin("ObjectLimit", "object_limit:ObjectLimit"),
    Plugin("ObjectLimit", "object_limit:WorkloadSize"),
    # Quota comes last, so that nothing is booked for a write that another plugin refuses.
    Plugin("ResourceQuota", "resource_quota:QuotaAdmission"),
    _openshift("quota.openshift.io/ClusterResourceQuota", "cluster_quota:ClusterResourceQuota", default=True),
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
