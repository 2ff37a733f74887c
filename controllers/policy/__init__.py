"""Disruption budgets."""

from .disruption import DisruptionController

CONTROLLERS = (DisruptionController,)
