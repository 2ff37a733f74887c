"""The Common Expression Language, as Kubernetes has it. The engine is an optional dependency, imported on first use."""

from .engine import CelError, Unavailable, condition

__all__ = ["CelError", "Unavailable", "condition"]
