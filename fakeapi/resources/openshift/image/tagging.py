"""What a write to an ImageStream's spec does to the generations of its tags, and to its status."""

from collections.abc import Callable

from fakeapi.meta import field
from fakeapi.meta.field import FieldError, quote
from fakeapi.meta.objects import Key, Obj, key_of, namespace_of

from . import pullspec, tags

FindStream = Callable[[Key], Obj | None]


def default_policies(holder: Obj) -> None:
    holder["importPolicy"].setdefault("importMode", "Legacy")
    holder["referencePolicy"]["type"] = holder["referencePolicy"]["type"] or "Source"


def stamp_generations(draft: Obj, old: Obj | None) -> list[Obj]:
    """Returns the spec tags that point somewhere new. A client may set a tag's generation only to 0, to renew it."""
    before, present = tags.spec_tags(old), tags.spec_tags(draft)
    for name, tag in present.items():
        if name in before and tag["generation"] != 0:
            tag["generation"] = before[name]["generation"]
    generation = 1 if old is None else old["metadata"]["generation"] + (draft["spec"] != old["spec"])
    changed = [tag for name, tag in present.items() if _has_changed(tag, before.get(name), namespace_of(draft))]
    for tag in changed:
        tag["generation"] = generation
    return [tag for tag in changed if "from" in tag]


def _has_changed(tag: Obj, before: Obj | None, namespace: str) -> bool:
    def source(of: Obj) -> Obj:
        return {"namespace": namespace, **of.get("from", {})}

    return before is None or not tag["generation"] or ("from" in tag and source(tag) != source(before))


def fill_status(draft: Obj, changed: list[Obj], find: FindStream, now: str) -> list[FieldError]:
    """Gives each changed tag the image that it names, unless that takes an import. Returns what stood in the way."""
    problems = []
    for tag in changed:
        try:
            event = _event_for(draft, tag, find, now)
        except _UnusableError as error:
            path, name = f"spec.tags[{tag['name']}].from.name", tag["from"]["name"]
            problems.append(field.invalid(path, name, str(error)) if error.args else field.not_found(path, name))
            continue
        if event is not None:
            event = event | {"generation": tag["generation"]}
            if (target := tags.alias_target(draft, tag)) is not None:  # its target takes the generation too
                tags.record_with_aliases(draft, target, event)
            tags.record_with_aliases(draft, tag["name"], event)
    return problems


class _UnusableError(Exception):
    """A tag's source cannot be used. With no reason given, its stream does not exist."""


def _event_for(draft: Obj, tag: Obj, find: FindStream, now: str) -> Obj | None:
    source = tag["from"]
    if source.get("kind") == "DockerImage" and "name" in source and tag.get("reference"):
        return tags.event_of(source["name"], "", 0, now)
    if source.get("kind") not in ("ImageStreamTag", "ImageStreamImage") or "name" not in source:
        return None
    try:
        key, wanted = tags.source_of(draft, source)
    except ValueError:
        raise _UnusableError("must be of the form <tag>, <repo>:<tag>, <id>, or <repo>@<id>") from None
    if (stream := draft if key == key_of(draft) else find(key)) is None:
        raise _UnusableError
    if source["kind"] == "ImageStreamTag":
        event = tags.head(stream, wanted)
    elif len(found := list(tags.find_image(stream, wanted).values())) == 1:
        event = found[0][1] | {"created": now}
    else:
        why = f"imagestreamimage.image.openshift.io {quote(wanted)} not found"
        why = f"multiple images match the prefix {quote(wanted)}" if found else why
        raise _UnusableError(f"error generating tag event: {why}")
    return event and _served_from(draft, event)


def _served_from(stream: Obj, event: Obj) -> Obj:
    """An image in the internal registry is pulled through the stream that it was tagged into."""
    if event["image"] and event["dockerImageReference"].startswith(f"{pullspec.INTERNAL_REGISTRY}/"):
        return event | {"dockerImageReference": f"{pullspec.repository_of(*key_of(stream))}@{event['image']}"}
    return event
