"""Regular expressions that users write. They are RE2, as Go's are, so matching takes linear time."""

from functools import lru_cache
from typing import Any

# Where Go names a fault otherwise than RE2 does.
_GO_WORDS = {
    "missing ]": "missing closing ]",
    "missing )": "missing closing )",
    "no argument for repetition operator": "missing argument to repetition operator",
    "bad repetition operator": "invalid nested repetition operator",
    "invalid repetition size": "invalid repeat count",
    "invalid perl operator": "invalid or unsupported Perl syntax",
    "invalid named capture group": "invalid named capture",
    "trailing \\": "trailing backslash at end of expression",
}
_MAX_MEMORY = 128 << 20


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> Any:
    """Has the methods of an `re.Pattern`. Raises ValueError."""
    import re2

    options = re2.Options()
    options.log_errors, options.never_capture, options.max_mem = False, True, _MAX_MEMORY
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        fault, _, part = error.args[0].decode(errors="replace").partition(": ")
        raise ValueError(f"error parsing regexp: {_GO_WORDS.get(fault, fault)}: `{part}`") from None
