"""Leases."""

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario

from ..workload_kinds.trials import try_creates
from .networking import try_changes

LEASES = Kind("coordination.k8s.io/v1", "Lease", "leases")
SPECS: list[Obj] = [
    {"leaseDurationSeconds": 0, "leaseTransitions": -1},
    {"leaseDurationSeconds": 15, "leaseTransitions": 0, "holderIdentity": ""},
    {"strategy": "Unheard", "preferredHolder": "b"},
    {"renewTime": "2020-01-01T01:00:00.123456+01:00"},
    {"renewTime": "2020-01-01T00:00:00Z"},
]


@scenario()
def leases_are_validated(api: Recorder) -> None:
    base = LEASES("lock", spec={"holderIdentity": "a"})
    try_creates(api, LEASES, base, SPECS)
    api.replace(LEASES, base)
    try_changes(api, LEASES, "lock", *({"spec": spec} for spec in SPECS[:4]))
