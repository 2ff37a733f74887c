"""The pod spec, wherever it appears: its defaults, its validation and its warnings.

Upstream: pkg/apis/core/validation.
"""

from .defaults import default_spec, default_template, drop_disabled
from .validation import validate_template
from .warnings import template_warnings

__all__ = ["default_spec", "default_template", "drop_disabled", "template_warnings", "validate_template"]
