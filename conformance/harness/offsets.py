"""Compares timestamps by their distance from the moment at which the server wrote them.

Two runs of a scenario happen at different times, and neither knows exactly when a server read its clock. But that was
after the scenario began and before the timestamp was first seen. So a timestamp gives a range of possible offsets: a
`deletionTimestamp` with 30 s of grace gives about +29..+31. Two timestamps agree if their ranges overlap.
"""

import math
import re
from datetime import datetime

from conformance.client import Obj
from conformance.harness.transcript import Transcript

_SHOWN = re.compile(r"<(time|microtime) (\S+), ([+-]\d+)\.\.([+-]\d+) s>")
_BOOT = 10
"""A server's first objects may be this many seconds older than its `default` namespace."""


def seconds(stamp: str) -> float:
    return datetime.fromisoformat(stamp).timestamp()


def shown(sort: str, stamp: str, transcript: Transcript) -> str:
    if (seen := transcript.first_seen.get(stamp)) is None:
        return f"<{sort}>"
    moment = seconds(stamp)
    least, most = math.floor(moment - seen), math.ceil(moment + 1 - transcript.start)  # it is cut to whole seconds
    if moment >= transcript.cluster_start - _BOOT:  # it may be of an object that was there before the scenario
        most = max(most, 0)
    return f"<{sort} {stamp}, {least:+}..{most:+} s>"


def agree(real: str, fake: str) -> bool:
    """Whether two texts differ only in timestamps that agree."""
    return _SHOWN.sub(r"<\1>", real) == _SHOWN.sub(r"<\1>", fake) and all(
        left[2] == right[2] or (int(left[3]) <= int(right[4]) and int(right[3]) <= int(left[4]))
        for left, right in zip(_SHOWN.finditer(real), _SHOWN.finditer(fake), strict=False)
    )


def grace_is_counted(metadata: Obj, transcript: Transcript) -> bool | None:
    """Whether `deletionTimestamp` is the grace period after a moment in the object's life. This is exact, however long
    the scenario takes. None for metadata that does not tell."""
    created, deleted = metadata.get("creationTimestamp"), metadata.get("deletionTimestamp")
    grace = metadata.get("deletionGracePeriodSeconds")
    if not isinstance(grace, int) or not all(str(each) in transcript.first_seen for each in (created, deleted)):
        return None
    return seconds(str(created)) <= seconds(str(deleted)) - grace <= transcript.first_seen[str(deleted)]
