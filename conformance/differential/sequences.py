"""Random histories of one object, of a kind that no controller writes."""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

from conformance.client import Obj
from conformance.differential.edits import Edit, edited
from conformance.differential.mutator import Mutator
from conformance.differential.seeds import SEEDS
from conformance.harness import Recorder
from conformance.harness.manifests import with_metadata

_SEEDS = ("config-map", "secret", "lease", "role", "ingress", "ingress", "network-policy", "pod-template", "account")
_VERBS = ("create", "update", "update", "merge", "strategic", "json", "apply", "apply", "apply", "delete", "get")
_METADATA: Sequence[Edit] = (
    (("metadata", "labels"), {"a": "1"}),
    (("metadata", "labels"), {"a": "2", "b": "1"}),
    (("metadata", "labels"), None),
    (("metadata", "annotations"), {"note": "1"}),
    (("metadata", "finalizers"), ["example.com/a"]),
    (("metadata", "finalizers"), ["example.com/b", "example.com/a"]),
    (("metadata", "finalizers"), []),
)
_OTHER_UID = "00000000-0000-0000-0000-000000000000"


class Step(NamedTuple):
    verb: str
    edits: Sequence[Edit] = ()  # of the seed, or for an update of the last answer
    manager: str = "a"
    flags: Sequence[str] = ()  # dry, force, status, stale, current, other-uid


class History(NamedTuple):
    seed: str
    steps: Sequence[Step]


def random_history(rng: random.Random, mutator: Mutator) -> History:
    seed = rng.choice(_SEEDS)
    steps = []
    for verb in (rng.choice(("create", "apply")), *rng.choices(_VERBS, k=11)):
        edits = mutator.edits(SEEDS[seed][1], rng.choice((0, 1, 1)), wrong_types=False)
        edits = [edit for edit in edits if edit[0][0] != "metadata"] + rng.sample(_METADATA, rng.choice((0, 1, 2)))
        chances = {"dry": 0.1, "force": 0.3, "stale": 0.1, "current": 0.1, "other-uid": 0.04}
        flags = [flag for flag, chance in chances.items() if rng.random() < chance]
        if seed == "ingress" and verb not in ("create", "delete") and rng.random() < 0.3:
            flags.append("status")
            edits.append((("status",), {"loadBalancer": {"ingress": [{"ip": f"192.0.2.{rng.randint(1, 2)}"}]}}))
        steps.append(Step(verb, edits, rng.choice("abc"), flags))
    return History(seed, steps)


def play_history(api: Recorder, history: History, name: str) -> None:
    """Records a step for each of the history's."""
    kind, manifest = SEEDS[history.seed]
    seen = [manifest := with_metadata(manifest, name=name)]
    for verb, edits, manager, flags in history.steps:
        conditions = _preconditions(flags, seen)
        body = with_metadata(edited(seen[-1] if verb == "update" else manifest, edits), **conditions)
        query = {"fieldManager": manager, "dryRun": "All" if "dry" in flags else None}
        options: Any = {"query": query, "sub": "status" if "status" in flags else None}
        if verb == "create":
            reply = api.create(kind, body, **options)
        elif verb == "update":
            reply = api.replace(kind, body, **options)
        elif verb == "apply":
            reply = api.apply(kind, body, manager, "force" in flags, **options)
        elif verb == "json":
            reply = api.patch(kind, name, [_operation(edit) for edit in edits], "json", **options)
        elif verb == "delete":
            reply = api.delete(kind, name, {"preconditions": conditions, "dryRun": ["All"] * ("dry" in flags)})
        elif verb == "get":
            reply = api.get(kind, name, sub=options["sub"])
        else:
            reply = api.patch(kind, name, body, "merge" if verb == "merge" else "strategic", **options)
        if reply.ok and reply.body["kind"] == kind.kind and "dry" not in flags:
            seen.append(reply.body)


def _preconditions(flags: Sequence[str], seen: Sequence[Obj]) -> Obj:
    conditions = {"uid": _OTHER_UID} if "other-uid" in flags else {}
    if len(seen) > 1 and {"stale", "current"} & set(flags):
        conditions["resourceVersion"] = seen[1 if "stale" in flags else -1]["metadata"]["resourceVersion"]
    return conditions


def _operation(edit: Edit) -> Obj:
    path, *value = edit
    pointer = "".join("/" + str(key).replace("~", "~0").replace("/", "~1") for key in path)
    return {"op": "add", "path": pointer, "value": value[0]} if value else {"op": "remove", "path": pointer}
