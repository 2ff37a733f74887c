"""OpenShift's controllers, and the programs that run in its pods."""

from fakeapi.helpers.service import by_users
from fakeapi.runtime.dormant import Dormant

from .base import OpenShiftController
from .service_accounts import ServiceAccountsController
from .service_ca.requests import INJECTED, by_wish_for_bundle

_STREAMS = "imagestreams.image.openshift.io"


def _dormant(name: str, place: str, table: str, manager: str = OpenShiftController.manager) -> Dormant:
    return Dormant(name, f"{__name__}.{place}", (table,), manager=manager, openshift=True)


CONTROLLERS = (
    ServiceAccountsController,
    _dormant("image-import", "images.import_controller:ImageImportController", _STREAMS),
    # It is the first to be told of a change, so it puts back an image that was set by hand before that rolls out.
    _dormant("image-trigger", "images.trigger_controller:ImageTriggerController", _STREAMS),
    _dormant(
        "deploymentconfig",
        "deployments.config_controller:DeploymentConfigController",
        "deploymentconfigs.apps.openshift.io",
    ),
    _dormant("deployer", "deployments.deployer_controller:DeployerController", "replicationcontrollers"),
    _dormant("buildconfig", "builds.config_controller:BuildConfigController", "buildconfigs.build.openshift.io"),
    _dormant("build", "builds.build_controller:BuildController", "builds.build.openshift.io"),
    _dormant("router", "routes.router:Router", "routes.route.openshift.io", "openshift-router"),
    Dormant(
        "service-serving-cert",
        f"{__name__}.service_ca.serving_certs:ServingCertController",
        (),
        (("services", by_users, True),),
        "service-ca-operator",
        openshift=True,
    ),
    Dormant(
        "ca-bundle-injector",
        f"{__name__}.service_ca.injection:CaBundleInjector",
        (),
        tuple((resource.table, by_wish_for_bundle, True) for resource in INJECTED),
        "service-ca-operator",
        openshift=True,
    ),
    _dormant(
        "template-instance",
        "templates.instance_controller:TemplateInstanceController",
        "templateinstances.template.openshift.io",
    ),
    _dormant(
        "cluster-quota-reconciliation",
        "cluster_quota:ClusterQuotaController",
        "clusterresourcequotas.quota.openshift.io",
        "cluster-policy-controller",
    ),
)
