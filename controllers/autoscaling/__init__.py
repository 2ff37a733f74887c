"""The resource metrics API, and the autoscaler that acts on it."""

from fakeapi.runtime.dormant import Dormant

from .metrics_server import MetricsServer

CONTROLLERS = (
    MetricsServer,
    Dormant(
        "horizontal-pod-autoscaler",
        f"{__name__}.autoscaler:AutoscalerController",
        ("horizontalpodautoscalers.autoscaling",),
    ),
)
