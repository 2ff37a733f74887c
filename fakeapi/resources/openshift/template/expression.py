"""Makes a parameter's value from an expression such as `admin[a-z0-9]{4}`."""

import random
import re
import string

_GROUP = re.compile(r"\[([-\\a-zA-Z0-9]+)\]\{([0-9]{1,18})\}")
_PART = re.compile(r"\\[wdaA]|[a-zA-Z0-9]-?[a-zA-Z0-9]?")
_ALPHANUMERIC = string.ascii_letters + string.digits  # a range runs in this order, so `a-9` is all of them
_CLASSES = {r"\w": _ALPHANUMERIC + "_", r"\d": string.digits, r"\a": _ALPHANUMERIC, r"\A": string.punctuation}


def generate(expression: str, entropy: random.Random) -> str:
    """Each `[ranges]{n}` becomes n random characters, and other text stays. Raises ValueError for a bad one."""

    def fill(group: re.Match[str]) -> str:
        ranges, length = group[1], int(group[2])
        if ranges[:2] not in _CLASSES and not re.fullmatch(r"\w-\w", ranges[-3:]):
            raise ValueError(f"malformed expresion syntax: [{ranges}]")  # spelt as OpenShift does
        if not 1 <= length <= 255:
            raise ValueError(f"range must be within [1-255] characters ({length})")
        alphabet = sorted({char for part in _PART.findall(ranges) for char in _CLASSES.get(part) or _between(part)})
        return "".join(entropy.choices(alphabet, k=length))

    return _GROUP.sub(fill, expression)


def _between(part: str) -> str:
    first, last = _ALPHANUMERIC.find(part[0]), _ALPHANUMERIC.find(part[-1])
    if first > last:
        raise ValueError(f"invalid range specified: {part[0]}-{part[-1]}")
    return _ALPHANUMERIC[first : last + 1]
