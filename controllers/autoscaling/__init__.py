"""The resource metrics API, and the autoscaler that acts on it."""

from .autoscaler import AutoscalerController
from .metrics_server import MetricsServer

CONTROLLERS = (MetricsServer, AutoscalerController)
