"""The status of ValidatingAdmissionPolicies."""

from fakeapi.runtime.dormant import Dormant

CONTROLLERS = (
    Dormant(
        "validatingadmissionpolicy-status",
        f"{__name__}.status:PolicyStatusController",
        ("validatingadmissionpolicies.admissionregistration.k8s.io",),
        manager="validatingadmissionpolicy-status",
    ),
)
