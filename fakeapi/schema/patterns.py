"""Regular expressions that users write. They are RE2, as Go's are, so matching takes linear time."""

import re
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
_ESCAPE = re.compile(r"(?s)\\Q.*?(?:\\E|\Z)|\\([pP])\{(\^?)([A-Za-z _-]{1,40})\}|\\.")
# Go also knows Unicode's categories by their long names, and ignores case, spaces, dashes and underscores in a name.
_LONG_NAMES = """L letter Lu uppercaseletter Ll lowercaseletter Lt titlecaseletter Lm modifierletter Lo otherletter
M mark M combiningmark Mn nonspacingmark Mc spacingmark Me enclosingmark N number Nd decimalnumber Nd digit
Nl letternumber No othernumber P punctuation P punct Pc connectorpunctuation Pd dashpunctuation Ps openpunctuation
Pe closepunctuation Pi initialpunctuation Pf finalpunctuation Po otherpunctuation S symbol Sm mathsymbol
Sc currencysymbol Sk modifiersymbol So othersymbol Z separator Zs spaceseparator Zl lineseparator
Zp paragraphseparator C other Cc control Cc cntrl Cf format Cs surrogate Co privateuse"""
_CATEGORIES = {name: short for short, name in re.findall(r"(\w+)\s(\w+)", _LONG_NAMES)}


def _for_re2(escape: re.Match[str]) -> str:
    """Rewrites an escape that Go and RE2 read differently."""
    if escape[0] == r"\C":
        raise ValueError(r"error parsing regexp: invalid escape sequence: `\C`")
    if not escape[1]:
        return escape[0]
    name = re.sub("[ _-]", "", escape[3]).lower()
    spelled = _CATEGORIES.get(name) or (escape[3] if "_" in escape[3] else name.title())
    return rf"\{escape[1]}{{{escape[2]}{spelled}}}"


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> Any:
    """Has the methods of an `re.Pattern`. Raises ValueError."""
    import re2

    options = re2.Options()
    options.log_errors, options.never_capture, options.max_mem = False, True, _MAX_MEMORY
    try:
        return re2.compile(_ESCAPE.sub(_for_re2, pattern), options)
    except re2.error as error:
        fault, _, part = error.args[0].decode(errors="replace").partition(": ")
        raise ValueError(f"error parsing regexp: {_GO_WORDS.get(fault, fault)}: `{part}`") from None
