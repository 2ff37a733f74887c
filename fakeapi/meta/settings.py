"""The choices that are made when a cluster starts."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Settings:
    profile: str | None = None
    """The name of the profile that these settings start from. No behaviour may depend on it."""
    nodes: int = 3
    max_objects: int = 150_000
    """Of each kind. It is the number of pods that Kubernetes is built for."""
    seed: int | None = None
    pace: Literal["instant", "real"] = "instant"
    frozen: bool = False
    openshift: bool = True
    controllers: bool = True
    disabled_controllers: frozenset[str] = frozenset()
    enabled_admission: frozenset[str] = frozenset()
    """The names of admission plugins to run besides the default ones."""
    disabled_admission: frozenset[str] = frozenset()
    unserved_groups: frozenset[str] = frozenset()
    """API groups to leave out, such as `metrics.k8s.io`."""
    service_range: str = "10.96.0.0/16"
    """The IPv4 range of cluster IPs."""
    assumed: frozenset[str] = frozenset()
    """The sorts of assumption that the cluster may make."""
    guarded_registry: bool = False
    """OpenShift's internal registry serves only the images that it has, and only to those who have the right."""
