"""Times and durations, which the engine takes only as protobuf messages."""

import datetime
from typing import Any

from google.protobuf import duration_pb2, timestamp_pb2


def of(value: Any) -> Any:
    """Any other value is returned as it is."""
    if isinstance(value, datetime.datetime):
        time = timestamp_pb2.Timestamp()
        time.FromDatetime(value)
        return time
    if isinstance(value, datetime.timedelta):
        duration = duration_pb2.Duration()
        duration.FromTimedelta(value)
        return duration
    return value
