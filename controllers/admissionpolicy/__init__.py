"""The status of ValidatingAdmissionPolicies."""

from .status import PolicyStatusController

CONTROLLERS = (PolicyStatusController,)
