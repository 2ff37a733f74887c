"""One mutated manifest, sent to one server with dry run."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from conformance.client import Obj, Reply
from conformance.differential.edits import Edit, edited
from conformance.differential.seeds import SEEDS
from conformance.harness import Recorder
from conformance.harness.kinds import NAMESPACES, STATEFUL_SETS
from conformance.harness.manifests import merged, with_metadata

_DRY = {"dryRun": "All"}
_POLICIES = ("quota", "limits")  # stored in a namespace of their own, where they meet no pod
_NAMED_BY_GROUP = {"definition": ("widgets", "test"), "api-service": ("v1", "local.test")}
_ATTEMPTS = 10


class Case(NamedTuple):
    verb: Literal["create", "update", "status"]
    seed: str
    edits: Sequence[Edit]


class Player:
    """Stores each seed when it is first updated, and changes nothing after that."""

    def __init__(self, api: Recorder) -> None:
        self.api = api
        self._stored: dict[str, Obj] = {}
        self._versions: dict[str, str] = {}

    def base(self, verb: str, seed: str) -> Obj:
        """What the edits of a case apply to."""
        if verb == "create":
            return self._manifest(seed, "new")
        if seed not in self._stored:
            namespace = self.api.namespace
            if seed in _POLICIES:
                namespace = self.api.unique(seed)
                self.api.quiet.create(NAMESPACES, NAMESPACES(namespace))
            stored = self.api.quiet.create(SEEDS[seed][0], self._manifest(seed, "old"), namespace=namespace).body
            if stored["kind"] == "StatefulSet":  # its controller is about to, after which a status must have it
                counted = {"status": {"collisionCount": 0}}
                query = {"fieldManager": "controller"}
                self.api.quiet.patch(STATEFUL_SETS, stored["metadata"]["name"], counted, sub="status", query=query)
            self._versions[seed] = stored["metadata"]["resourceVersion"]
            self._stored[seed] = merged(stored, {"metadata": {"managedFields": None}})
        return self._stored[seed]

    def play(self, case: Case) -> None:
        """Records one step."""
        kind, base = SEEDS[case.seed][0], self.base(case.verb, case.seed)
        body = edited(base, case.edits)
        if case.verb == "create":
            stored = len(self.api.leftovers)
            reply = self.api.create(kind, body, query=_DRY)
            if not reply.ok:  # a refusal may tell of a generated name
                self.api.transcript.received(body["metadata"] | {"name": reply.body.get("details", {}).get("name")})
            del self.api.leftovers[stored:]  # a dry run leaves nothing, and its name may be another's
            return
        for _ in range(_ATTEMPTS):
            if self._update(case, body).code != 409:
                break
            current = self.api.quiet.get(kind, base["metadata"]["name"], namespace=base["metadata"].get("namespace"))
            if current.body["metadata"]["resourceVersion"] == self._versions[case.seed]:
                break
            self._versions[case.seed] = current.body["metadata"]["resourceVersion"]  # a controller wrote to it
            self.api.transcript.steps.pop()
        _forget_controllers(self.api.transcript.steps[-1]["body"], case.verb)

    def _update(self, case: Case, body: Obj) -> Reply:
        kind, where = SEEDS[case.seed][0], self._stored[case.seed]["metadata"]
        body = with_metadata(body, resourceVersion=self._versions[case.seed])
        sub = "status" if case.verb == "status" else ""
        return self.api.replace(kind, body, where["name"], namespace=where.get("namespace"), sub=sub, query=_DRY)

    def _manifest(self, seed: str, prefix: str) -> Obj:
        kind, manifest = SEEDS[seed]
        if seed in _NAMED_BY_GROUP:
            first_label, domain = _NAMED_BY_GROUP[seed]
            group = f"{self.api.unique(prefix)}.{domain}"
            return merged(manifest, {"metadata": {"name": f"{first_label}.{group}"}, "spec": {"group": group}})
        if seed == "address":
            return with_metadata(manifest, name="2001:db8:3::1" if prefix == "old" else "2001:db8:3::2")
        if kind.kind == "Event":
            about = "regarding" if "regarding" in manifest else "involvedObject"
            manifest = merged(manifest, {about: {"namespace": self.api.namespace}})
        name = f"{prefix}-{seed}"
        return with_metadata(manifest, name=name if kind.namespaced else self.api.unique(name))


def _forget_controllers(answer: Obj, verb: str) -> None:
    """Whether a controller has got to the stored object yet is a race, and no part of the update."""
    if answer["kind"] == "Status":
        return
    metadata = answer["metadata"]
    del metadata["resourceVersion"]
    if verb == "status":  # what counts as changed, and so as owned, depends on the status that it replaces
        metadata.pop("managedFields", None)
        return
    answer.pop("status", None)
    metadata["managedFields"] = [each for each in metadata.get("managedFields", ()) if each["manager"] == "conformance"]
    if answer["kind"] == "Deployment":  # the update drops its controller's annotation, which counts as a change
        del metadata["generation"]
