"""Pod affinity, anti-affinity and topology spread."""

from typing import Any

from conformance.client import Obj
from conformance.harness import Recorder, scenario
from conformance.harness.kinds import NAMESPACES
from conformance.scenarios.scheduling import label_term, note_node

from ._common import HOST, on, remove, running, verdict

WEB, DB = {"app": "web"}, {"app": "db"}
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


def term(labels: Obj, **fields: Any) -> Obj:
    return {"labelSelector": {"matchLabels": labels}, "topologyKey": HOST, **fields}


def near(*terms: Obj) -> Obj:
    return {"podAffinity": {REQUIRED: list(terms)}}


def apart(*terms: Obj) -> Obj:
    return {"podAntiAffinity": {REQUIRED: list(terms)}}


def spread(**fields: Any) -> Obj:
    return {"topologySpreadConstraints": [term(WEB, maxSkew=1, whenUnsatisfiable="DoNotSchedule") | fields]}


@scenario()
def affinity_follows_and_waits(api: Recorder) -> None:
    verdict(api, "early", affinity=near(term(DB)))
    running(api, "db", DB, **on(2))
    note_node(api, "early")
    verdict(api, "elsewhere", affinity=near(term(DB)), **on(1))
    verdict(api, "no-such-topology", affinity=near(term(DB, topologyKey="rack")))
    verdict(api, "no-selector", affinity=near({"topologyKey": HOST}))
    verdict(api, "first-of-its-kind", WEB, affinity=near(term(WEB)), **on(2))
    verdict(api, "second-of-its-kind", WEB, affinity=near(term(WEB)))
    verdict(api, "one-pod-must-match-both", affinity=near(term(WEB), term(DB)))


@scenario()
def anti_affinity_works_both_ways(api: Recorder) -> None:
    for number in (1, 2):
        running(api, f"web-{number}", WEB, affinity=apart(term(WEB)), **on(number))
    verdict(api, "third", WEB, affinity=apart(term(WEB)))
    verdict(api, "without-rules", WEB, **on(1))
    verdict(api, "fourth", affinity=apart(term(WEB)))
    remove(api, "web-2")
    note_node(api, "fourth")


@scenario()
def affinity_across_namespaces(api: Recorder) -> None:
    team = {"team": api.unique("team")}
    running(api, "db", DB, **on(3))
    verdict(api, "other", affinity=near(term(DB, namespaces=[api.unique("absent")])))
    verdict(api, "listed", affinity=near(term(DB, namespaces=[api.unique("absent"), api.namespace])))
    verdict(api, "selected", affinity=near(term(DB, namespaceSelector={"matchLabels": team})))
    api.quiet.patch(NAMESPACES, api.namespace, {"metadata": {"labels": team}})
    remove(api, "selected")
    verdict(api, "selected-now", affinity=near(term(DB, namespaceSelector={"matchLabels": team})))


@scenario()
def label_keys_narrow_a_term(api: Recorder) -> None:
    running(api, "old", WEB | {"hash": "a"}, **on(1))
    same, other = term(WEB, matchLabelKeys=["hash"]), term(WEB, mismatchLabelKeys=["hash"])
    verdict(api, "same", {"hash": "a"}, affinity=apart(same), **on(1))
    verdict(api, "new", {"hash": "b"}, affinity=apart(same), **on(1))
    verdict(api, "mismatch", {"hash": "b"}, affinity=apart(other), **on(1))


@scenario()
def spread_is_enforced(api: Recorder) -> None:
    for number in (1, 2):
        running(api, f"web-{number}", WEB, **on(number))
    verdict(api, "skewed", WEB, **spread(nodeAffinityPolicy="Ignore"), **on(1))
    verdict(api, "not-counted", **spread(nodeAffinityPolicy="Ignore"), **on(1))
    verdict(api, "no-such-topology", WEB, **spread(topologyKey="rack"))
    verdict(api, "third", WEB, **spread())
    note_node(api, "skewed")
    verdict(api, "too-few-domains", WEB, **spread(minDomains=4))
    verdict(api, "only-its-own-nodes-count", WEB, **spread(), **on(1))
    verdict(api, "new-revision", WEB | {"hash": "b"}, **spread(minDomains=4, matchLabelKeys=["hash"]), **on(1))


@scenario()
def preferences_choose_among_nodes(api: Recorder) -> None:
    def rather(kind: str, labels: Obj) -> Obj:
        return {kind: {PREFERRED: [{"weight": 50, "podAffinityTerm": term(labels)}]}}

    for number in (1, 2):
        running(api, f"web-{number}", WEB, **on(number))
    running(api, "db", DB, **on(2))
    liked = [{"weight": weight, "preference": label_term(HOST, "In", f"node-{n}")} for n, weight in ((1, 5), (2, 90))]
    verdict(api, "node", affinity={"nodeAffinity": {PREFERRED: liked}})
    verdict(api, "near", affinity=rather("podAffinity", DB))
    verdict(api, "apart", affinity=rather("podAntiAffinity", WEB))
    verdict(api, "spread", **spread(whenUnsatisfiable="ScheduleAnyway"))
    verdict(api, "anyway", affinity=rather("podAntiAffinity", WEB), **on(1))
    running(api, "host", {}, affinity=rather("podAffinity", {"app": "guest"}), **on(2))
    verdict(api, "guest", {"app": "guest"})
