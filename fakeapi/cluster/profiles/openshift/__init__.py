"""The profile that stands in for CRC: OpenShift's admission, identities and stock objects."""

from pkgutil import resolve_name

from fakeapi.meta.settings import Settings
from fakeapi.resources.install import Bootstrap
from fakeapi.resources.rbac.defaults import BUILD_WEBHOOKS

from ..profile import Profile
from . import objects, policy

_ADMISSION = (
    "OwnerReferencesPermissionEnforcement",
    "PodNodeSelector",
    "PodTolerationRestriction",
    "build.openshift.io/BuildByStrategy",
    "config.openshift.io/DenyDeleteClusterConfiguration",
    "config.openshift.io/ValidateConfiguration",
    "image.openshift.io/ImageLimitRange",
    "network.openshift.io/ExternalIPRanger",
    "network.openshift.io/RestrictedEndpointsAdmission",
    "route.openshift.io/RequiredRouteAnnotations",
    "scheduling.openshift.io/OriginPodNodeEnvironment",
    "security.openshift.io/PodSecurity",
    "security.openshift.io/SCCExecRestrictions",
    "security.openshift.io/SecurityContextConstraint",
    "security.openshift.io/ServiceCaVolume",
    "security.openshift.io/ValidateSecurityContextConstraints",
    "storage.openshift.io/CSIInlineVolumeSecurity",
    "storage.openshift.io/PerformantSecurityPolicy",
)
_CONTROLLERS = (
    "security.allocation:SecurityAllocationController",
    "security.label_sync:LabelSyncController",
    "service_ca.injection:ServiceCaPublisher",
    "images.pull_secrets:PullSecretController",
    "routes.from_ingress:IngressToRouteController",
)

PROFILE = Profile(
    settings=Settings(
        enabled_admission=frozenset(_ADMISSION),
        disabled_admission=frozenset(("PodSecurity", "fakeapi.test/ConstraintAdvice")),
        disabled_controllers=frozenset(("ingress-address",)),
        guarded_registry=True,
    ),
    controllers=tuple(resolve_name(f"fakeapi_controllers.openshift.{place}") for place in _CONTROLLERS),
    objects=(
        Bootstrap(6, objects.namespaces, "cluster-version-operator", openshift=True),
        Bootstrap(7, lambda settings: policy.stock_policy(), ready_made=True, openshift=True),
        Bootstrap(8, objects.configuration, dated=objects.dated, ready_made=True, openshift=True),
        Bootstrap(30, objects.others, "cluster-version-operator", openshift=True),
    ),
    without_objects=(BUILD_WEBHOOKS,),
)
