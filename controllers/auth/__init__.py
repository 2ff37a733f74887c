"""Aggregated ClusterRoles, and the Secrets that hold tokens of service accounts."""

from .aggregation import ClusterRoleAggregation
from .token_secrets import TokenSecretController

CONTROLLERS = (ClusterRoleAggregation, TokenSecretController)
