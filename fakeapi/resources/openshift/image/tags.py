"""The tags of an ImageStream: what its spec asks for, and the history in its status. An event is one step of that."""

from collections.abc import Iterator, Sequence

from fakeapi.meta.objects import Obj, dig, key_of, name_of, namespace_of, put


def spec_tags(stream: Obj | None) -> dict[str, Obj]:
    return {tag["name"]: tag for tag in dig(stream, "spec", "tags", default=())}


def status_tags(stream: Obj | None) -> dict[str, Obj]:
    return {entry["tag"]: entry for entry in dig(stream, "status", "tags", default=())}


def history(stream: Obj | None, tag: str) -> Sequence[Obj]:
    """Newest first."""
    events: Sequence[Obj] = dig(status_tags(stream), tag, "items", default=())
    return events


def head(stream: Obj | None, tag: str) -> Obj | None:
    return next(iter(history(stream, tag)), None)


def events(stream: Obj | None) -> Iterator[tuple[str, Obj]]:
    for tag, entry in status_tags(stream).items():
        for event in entry["items"] or ():
            yield tag, event


def find_image(stream: Obj | None, wanted: str) -> dict[str, tuple[str, Obj]]:
    """For each digest that starts as `wanted` does, with or without its algorithm: its newest event, with the tag."""
    found = {}
    for tag, event in sorted(events(stream), key=lambda pair: pair[1]["created"] or ""):
        digest = event["image"]
        if wanted and (digest.startswith(wanted) or digest.partition(":")[2].startswith(wanted)):
            found[digest] = tag, event
    return {wanted: found[wanted]} if wanted in found else found


def pull_spec(stream: Obj, tag: str, event: Obj) -> str:
    """What a pod should pull: under the reference policy Local, from the internal registry."""
    if event["image"] and dig(spec_tags(stream), tag, "referencePolicy", "type") == "Local":
        return f"{stream['status']['dockerImageRepository']}@{event['image']}"
    return str(event["dockerImageReference"])


def event_of(reference: str, digest: str, generation: int, now: str) -> Obj:
    return {"created": now, "dockerImageReference": reference, "image": digest, "generation": generation}


def source_of(stream: Obj, source: Obj) -> tuple[tuple[str, str], str]:
    """The key of the stream that a spec tag's `from` names, and the tag or digest in it. Raises ValueError."""
    parts = source.get("name", "").split(":" if source.get("kind") == "ImageStreamTag" else "@")
    if len(parts) > 2:
        raise ValueError(source["name"])
    name = parts[0] if len(parts) == 2 else name_of(stream)
    return (source.get("namespace", namespace_of(stream)), name), parts[-1]


def alias_target(stream: Obj, tag: Obj) -> str | None:
    """The tag of the same stream that a spec tag follows."""
    if dig(tag, "from", "kind") != "ImageStreamTag" or tag["from"].get("name", "").count(":") > 1:
        return None
    key, target = source_of(stream, tag["from"])
    return target if key == key_of(stream) else None


def set_spec_tag(draft: Obj, name: str, tag: Obj | None) -> None:
    _set(draft["spec"], {**spec_tags(draft), name: tag})


def set_status_tag(draft: Obj, name: str, entry: Obj | None) -> None:
    _set(draft["status"], {**status_tags(draft), name: entry})


def tidy(part: Obj, key: str) -> None:
    """The real server holds tags in a map: they come back sorted, and the last of one name wins."""
    _set(part, {entry[key]: entry for entry in part.get("tags", ())})


def _set(part: Obj, entries: dict[str, Obj | None]) -> None:
    put(part, "tags", [entry for name in sorted(entries) if (entry := entries[name]) is not None])


def record(draft: Obj, tag: str, event: Obj) -> None:
    """Makes an event a tag's newest. One that shares its reference or its digest with the head amends the head."""
    items = list(history(draft, tag))
    if items and any(items[0][name] == event[name] for name in ("dockerImageReference", "image")):
        event = event | {"created": items.pop(0)["created"]}
    if [event, *items] != history(draft, tag):
        set_status_tag(draft, tag, {"tag": tag, "items": [event, *items]})


def record_with_aliases(draft: Obj, tag: str, event: Obj) -> None:
    record(draft, tag, event)
    for name, declared in spec_tags(draft).items():
        if alias_target(draft, declared) == tag:
            record(draft, name, event)


def observed_generation(stream: Obj, tag: str) -> int:
    """The latest generation at which a tag got an image, or failed to."""
    entry = status_tags(stream).get(tag, {})
    marks = [*(entry.get("items") or ())[:1], *entry.get("conditions", ())]
    return max((mark["generation"] for mark in marks), default=0)
