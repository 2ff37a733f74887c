"""The pod spec, wherever it appears: its defaults, its validation and its warnings."""

from .defaults import default_template
from .validation import validate_template
from .warnings import template_warnings

__all__ = ["default_template", "template_warnings", "validate_template"]
