"""Disruption budgets."""

from fakeapi.runtime.dormant import Dormant

CONTROLLERS = (Dormant("disruption", f"{__name__}.disruption:DisruptionController", ("poddisruptionbudgets.policy",)),)
