"""OpenShift's controllers, and the programs that run in its pods."""

from . import builds
from .cluster_quota import ClusterQuotaController
from .deployments.config_controller import DeploymentConfigController
from .deployments.deployer import DEPLOYER
from .deployments.deployer_controller import DeployerController
from .images.import_controller import ImageImportController
from .images.trigger_controller import ImageTriggerController
from .routes import CONTROLLERS as ROUTE_CONTROLLERS
from .service_accounts import ServiceAccountsController
from .service_ca.injection import CaBundleInjector
from .service_ca.serving_certs import ServingCertController
from .templates.instance_controller import TemplateInstanceController

CONTROLLERS = (
    ServiceAccountsController,
    ImageImportController,
    ImageTriggerController,  # first told of a change, so it puts back an image set by hand before that rolls out
    DeploymentConfigController,
    DeployerController,
    *builds.CONTROLLERS,
    *ROUTE_CONTROLLERS,
    ServingCertController,
    CaBundleInjector,
    TemplateInstanceController,
    ClusterQuotaController,
)
PROGRAMS = (DEPLOYER, *builds.PROGRAMS)
