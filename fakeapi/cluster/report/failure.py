"""What a failed test is told about its cluster."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson

from fakeapi.meta.objects import Obj, dig, key_of, name_of
from fakeapi.resources.core.event import EVENTS
from fakeapi.rest.interfaces import Registry
from fakeapi.server.request_log import Request

from . import assumed, tree
from .text import plain, wrapped

WIDTH, TREE_LINES, ITEMS, ITEM_LENGTH = 110, 40, 8, 400
_RULES = {"podbehavior": ("Pod behaviors", "podbehaviors.fakeapi.test"), "fault": ("Faults", "faults.fakeapi.test")}


def failure_report(registry: Registry, requests: Sequence[Request], *, with_tree: bool = True) -> str:
    """Short plain text. A part with nothing to say is left out, so that of an untouched cluster is empty."""
    parts = [
        _tree(registry) if with_tree else [],
        _section("Warning events", _warnings(registry)),
        _section("Containers that were only assumed to work", assumed.lines(registry)),
        *(_section(title, map(_rule, _added(registry, table))) for title, table in _RULES.values()),
        _section("Assumed on request", registry.assumptions.made),
        _section("Refused requests", _refusals(requests)),
    ]
    return "\n\n".join("\n".join(part) for part in parts if part)


def _objects(registry: Registry, table: str) -> list[Obj]:
    return [row.obj for row in registry.store.table(table).rows.values()]


def _added(registry: Registry, table: str) -> list[Obj]:
    """Leaves out what the profile brought, unless it has been changed."""
    objects = _objects(registry, table)
    seeded = tree.seeded_objects(registry) if objects else ()
    return [obj for obj in objects if (obj["kind"], key_of(obj)) not in seeded or obj["metadata"]["generation"] > 1]


def _tree(registry: Registry) -> list[str]:
    """Where it is too long, what is in trouble comes first."""
    trees = {
        namespace: shown
        for namespace, roots in tree.forest(registry).items()
        if (shown := tuple(root for root in roots if root.kind not in (*_RULES, "namespace") or root.state.trouble))
    }
    if len(lines := plain(tree.draw(trees, WIDTH))) <= TREE_LINES:
        return lines
    ranked = {name: tuple(sorted(roots, key=lambda root: not root.has_trouble)) for name, roots in trees.items()}
    ranked = dict(sorted(ranked.items(), key=lambda pair: not pair[1][0].has_trouble))
    return [*plain(tree.draw(ranked, WIDTH))[:TREE_LINES], f"  ... and {len(lines) - TREE_LINES} more lines"]


def _section(title: str, items: Iterable[str]) -> list[str]:
    if not (listed := list(items)):
        return []
    lines = [title if len(listed) <= ITEMS else f"{title} (the last {ITEMS} of {len(listed)})"]
    for item in listed[-ITEMS:]:
        text = item if len(item) <= ITEM_LENGTH else f"{item[:ITEM_LENGTH]}..."
        first, *rest = plain(wrapped([("  ", "")], text, "", WIDTH - 2))
        lines += [first, *(f"  {line}" for line in rest)]
    return lines


def _warnings(registry: Registry) -> Iterator[str]:
    """One for all the objects of a kind that were told the same, the latest last."""
    told: dict[tuple[str, str, str], dict[str, None]] = {}
    for event in sorted(_objects(registry, EVENTS.table), key=lambda event: int(event["metadata"]["resourceVersion"])):
        if event.get("type") == "Warning":
            kind, name = (dig(event, "involvedObject", part, default="") for part in ("kind", "name"))
            news = kind.lower(), event.get("reason", ""), event.get("message", "")
            told[news] = told.pop(news, {})
            told[news][name] = None
    for (kind, reason, message), (first, *others) in told.items():
        yield f"{kind}/{first}{f' and {len(others)} more' if others else ''}: {reason}: {message}"


def _rule(rule: Obj) -> str:
    parts = {**rule.get("spec", {}), **{f"status.{name}": part for name, part in rule.get("status", {}).items()}}
    return f"{name_of(rule)}: {_flow(parts)[1:-1]}"


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_flow(part)}" for name, part in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def _refusals(requests: Iterable[Request]) -> Iterator[str]:
    """And those that got no reply. Repeats are counted, in the place of the last."""
    counts: Counter[str] = Counter()
    for text in (str(request) for request in requests if not 0 < request.status < 400):
        counts[text] = counts.pop(text, 0) + 1
    return (text if count == 1 else f"{count} times: {text}" for text, count in counts.items())
