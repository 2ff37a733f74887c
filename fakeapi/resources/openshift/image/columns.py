"""The cells of the tables of streams and tags."""

from fakeapi.meta import times
from fakeapi.meta.objects import Obj, dig, name_of
from fakeapi.rest.columns import Column

from . import tags

_TAGS_WIDTH = 40
# Below each bound in seconds, a time is told in this unit.
_UNITS = (
    (times.MINUTE, "second", 1),
    (times.HOUR, "minute", times.MINUTE),
    (2 * times.DAY, "hour", times.HOUR),
    (14 * times.DAY, "day", times.DAY),
    (60 * times.DAY, "week", 7 * times.DAY),
    (2 * times.YEAR, "month", 30 * times.DAY),
    (float("inf"), "year", times.YEAR),
)
_ONE = {"second": "1 second", "minute": "About a minute", "hour": "About an hour"}


def ago(stamp: str | None, now: float) -> str:
    """Formats a time as OpenShift's tables do: `About a minute ago`."""
    if not stamp:
        return ""
    if (seconds := int(now - times.parse(stamp))) < 1:
        return "Less than a second ago"
    if seconds >= times.HOUR:
        seconds = (seconds + times.HOUR // 2) // times.HOUR * times.HOUR
    unit, count = next((unit, seconds // length) for bound, unit, length in _UNITS if seconds < bound)
    return f"{_ONE[unit]} ago" if count == 1 else f"{count} {unit}s ago"


def _updates(stream: Obj) -> dict[str, str]:
    return {name: (entry["items"] or [{}])[0].get("created") or "" for name, entry in tags.status_tags(stream).items()}


def stream_repository(stream: Obj, now: float) -> str:
    status = stream["status"]
    return str(
        status.get("publicDockerImageRepository")
        or stream["spec"].get("dockerImageRepository")
        or status["dockerImageRepository"]
    )


def stream_tags(stream: Obj, now: float) -> str:
    updates = _updates(stream)
    names, width = sorted(updates, key=updates.__getitem__, reverse=True), 0
    for count, name in enumerate(names):
        width += len(name) + 1
        if count and width > _TAGS_WIDTH:
            return f"{','.join(names[:count])} + {len(names) - count} more..."
    return ",".join(names)


def stream_updated(stream: Obj, now: float) -> str:
    return ago(max(_updates(stream).values(), default=""), now)


def created(obj: Obj, now: float) -> str:
    return ago(obj["metadata"].get("creationTimestamp"), now)


def _head(image_tag: Obj) -> Obj:
    newest: Obj = (dig(image_tag, "status", "items") or [{}])[0]
    return newest


def tag_spec(image_tag: Obj, now: float) -> str:
    """How an ImageTag came by its image."""
    spec, newest = image_tag["spec"], _head(image_tag)
    if (kind := dig(spec, "from", "kind")) is None:
        return "Push" if newest else ""
    if kind == "DockerImage":
        return "Ref" if spec.get("reference") else "Scheduled" if spec["importPolicy"].get("scheduled") else "Tag"
    if kind == "ImageStreamTag":
        return "Track" if ":" not in spec["from"]["name"] else "Push"
    return "Push" if newest and spec["from"]["name"].rpartition("@")[2] not in newest["image"] else "Tag"


def tag_status(image_tag: Obj, now: float) -> str:
    for condition in dig(image_tag, "status", "conditions", default=()):
        if (condition["type"], condition["status"]) == ("ImportSuccess", "False"):
            return f"ImportFailed ({condition.get('reason', '')})"
    if newest := _head(image_tag):
        return f"image/{newest['image']}" if newest["image"] else str(newest["dockerImageReference"])
    return "Importing" if dig(image_tag, "spec", "from", "kind") == "DockerImage" else ""


def tag_updated(image_tag: Obj, now: float) -> str:
    return ago(_head(image_tag).get("created"), now)


IMAGE_REFERENCE = Column("Image Reference", lambda view, now: view["image"].get("dockerImageReference", ""))
IMAGE_NAME = Column("Image Name", lambda view, now: name_of(view["image"]), priority=1)
