"""Aggregated ClusterRoles, the signers of certificates, and the Secrets that hold tokens of service accounts."""

from .aggregation import ClusterRoleAggregation
from .signer import CertificateSigner
from .token_secrets import TokenSecretController

CONTROLLERS = (ClusterRoleAggregation, TokenSecretController, CertificateSigner)
