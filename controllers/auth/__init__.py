"""Aggregated ClusterRoles, the signers of certificates, and the Secrets that hold tokens of service accounts."""

from fakeapi.runtime.dormant import Dormant

from .aggregation import ClusterRoleAggregation

CONTROLLERS = (
    ClusterRoleAggregation,
    Dormant("serviceaccount-token", f"{__name__}.token_secrets:TokenSecretController", ("secrets",)),
    Dormant("csrsigning", f"{__name__}.signer:CertificateSigner", ("certificatesigningrequests.certificates.k8s.io",)),
)
