"""How far a rolling update of a Deployment or a DeploymentConfig may stray from the wanted number of pods.

Upstream: pkg/controller/deployment/util.
"""

from fakeapi.meta.objects import Obj, scaled


def resolve_fenceposts(rolling: Obj, replicas: int) -> tuple[int, int]:
    """The pods that `maxSurge` allows beyond `replicas`, and those of `replicas` that `maxUnavailable` lets be down."""
    surge = scaled(rolling["maxSurge"], replicas, round_up=True)
    unavailable = scaled(rolling["maxUnavailable"], replicas, round_up=False)
    # Where rounding leaves no room either way, one pod may be down, or nothing could ever move.
    return surge, min(unavailable if surge or unavailable else 1, replicas)
