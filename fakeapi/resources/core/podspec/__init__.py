"""The pod spec, wherever it appears: its defaults, its validation and its warnings.

Upstream: pkg/apis/core/validation.
"""

from .defaults import default_spec, default_template, drop_disabled, keep_refused_empties
from .validation import validate_template
from .warnings import template_warnings

__all__ = [
    "default_spec",
    "default_template",
    "drop_disabled",
    "keep_refused_empties",
    "template_warnings",
    "validate_template",
]
