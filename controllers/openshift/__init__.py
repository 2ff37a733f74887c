"""OpenShift's controllers, and the programs that run in its pods."""

from .deployments.config_controller import DeploymentConfigController
from .deployments.deployer import DEPLOYER
from .deployments.deployer_controller import DeployerController
from .service_accounts import ServiceAccountsController

CONTROLLERS = (ServiceAccountsController, DeploymentConfigController, DeployerController)
PROGRAMS = (DEPLOYER,)
