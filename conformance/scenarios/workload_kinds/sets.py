"""StatefulSets, DaemonSets and their revisions."""

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import DAEMON_SETS, STATEFUL_SETS
from conformance.harness.manifests import container, merged, owner_reference, template, with_metadata, workload_spec
from conformance.scenarios.apps.kinds import BAD_SELECTORS, BAD_SPECS

from .trials import DRY, note_patched, show_table, try_creates, try_statuses

REVISIONS = Kind("apps/v1", "ControllerRevision", "controllerrevisions")
GENERATION = "deprecated.daemonset.template.generation"
CLAIM = {
    "metadata": {"name": "data"},
    "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1024Mi"}}},
}
STATEFUL = STATEFUL_SETS("web", spec=workload_spec("web") | {"replicas": 0})
DAEMON = merged(
    DAEMON_SETS("web", spec=workload_spec("web")),
    {"spec": {"template": {"spec": {"nodeSelector": {"no": "where", "a": "b"}}}}},
)
SHARED: list[Obj] = [
    *BAD_SPECS[1:],
    *({"selector": each} for each in BAD_SELECTORS),
    {"minReadySeconds": -1, "revisionHistoryLimit": -1},
    {"template": {"spec": {"nodeSelector": {"beta.kubernetes.io/os": "linux"}}}},
    {"template": {"spec": {"containers": [container("Bad", "")]}}},
    {"updateStrategy": {"type": "Sideways"}},
    {"updateStrategy": {"type": "Sideways", "rollingUpdate": {}}},
    {"updateStrategy": {"type": "OnDelete"}},
    {"updateStrategy": {"type": "OnDelete", "rollingUpdate": {}}},
    {"updateStrategy": {"type": "RollingUpdate"}},
]


@scenario()
def stateful_set_is_defaulted_and_validated(api: Recorder) -> None:
    mounting = {"spec": {"containers": [container(volumeMounts=[{"name": "data", "mountPath": "/data"}])]}}
    specs: list[Obj] = [
        {"replicas": -1, "ordinals": {"start": -1}, "podManagementPolicy": "Random", "serviceName": "a.b"},
        {"replicas": None, "ordinals": {}, "podManagementPolicy": "Parallel", "serviceName": "web"},
        {"updateStrategy": {"rollingUpdate": {"partition": -1}}},
        {"updateStrategy": {"rollingUpdate": {"partition": 2, "maxUnavailable": 2}}},
        {"persistentVolumeClaimRetentionPolicy": {"whenScaled": "Delete"}},
        {"persistentVolumeClaimRetentionPolicy": {"whenScaled": "Keep", "whenDeleted": "Drop"}},
        {"template": mounting},
        {"template": mounting, "volumeClaimTemplates": [CLAIM]},
        {"template": {"spec": {"volumes": [{"name": "data"}, {"name": "B"}]}}, "volumeClaimTemplates": [CLAIM]},
        {"volumeClaimTemplates": [CLAIM, CLAIM | {"apiVersion": "v2", "kind": "Other"}]},
        {"volumeClaimTemplates": [{}]},
        {"volumeClaimTemplates": [with_metadata(CLAIM, name="a.b")]},
    ]
    try_creates(api, STATEFUL_SETS, STATEFUL, [*SHARED, *specs])


@scenario()
def stateful_set_at_rest(api: Recorder) -> None:
    api.create(STATEFUL_SETS, merged(STATEFUL, {"spec": {"volumeClaimTemplates": [CLAIM]}, "status": {"replicas": 3}}))
    show_table(api, STATEFUL_SETS)
    for spec in (
        {"serviceName": "b"},
        {"volumeClaimTemplates": None},
        {"podManagementPolicy": "Parallel"},
        workload_spec("other"),
        {"replicas": -1},
    ):
        api.patch(STATEFUL_SETS, "web", {"spec": spec})
    for spec in (
        {"template": template("web", "shop:2")},
        {"minReadySeconds": 3, "ordinals": {"start": 2}},
        {"revisionHistoryLimit": -1},
        {},
    ):
        note_patched(api, STATEFUL_SETS, "web", {"spec": spec})
    scale = api.quiet.patch(STATEFUL_SETS, "web", {"spec": {"replicas": 2}}, sub="scale", query=DRY).body
    api.note("scale", [scale["spec"], scale["status"]])
    api.patch(STATEFUL_SETS, "web", {"spec": {"replicas": -1}}, sub="scale")
    counts = {"replicas": 1, "readyReplicas": 2, "currentReplicas": 2, "updatedReplicas": 2, "availableReplicas": 3}
    try_statuses(
        api,
        STATEFUL_SETS,
        "web",
        [counts | {"collisionCount": 1}, dict.fromkeys([*counts, "observedGeneration"], -1) | {"collisionCount": 1}],
    )
    api.list(STATEFUL_SETS, fields="status.replicas=0")
    api.delete(STATEFUL_SETS, "web")


@scenario()
def daemon_set_is_defaulted_and_validated(api: Recorder) -> None:
    limits = [(0, "0%"), ("x", "101%"), (-1, "-1%"), ("200%", "x"), (1, None), ("10%", 0), (None, "50%"), ("x", 0)]
    rolling = [{"updateStrategy": {"rollingUpdate": {"maxSurge": up, "maxUnavailable": down}}} for up, down in limits]
    try_creates(api, DAEMON_SETS, DAEMON, [*SHARED, *rolling])
    for generation in ("7", "-2", "+03", "x"):
        api.create(DAEMON_SETS, with_metadata(DAEMON, annotations={GENERATION: generation}), query=DRY)


@scenario()
def daemon_set_counts_its_templates(api: Recorder) -> None:
    api.create(DAEMON_SETS, DAEMON)
    show_table(api, DAEMON_SETS)
    for patch in (
        {"spec": {"minReadySeconds": 3}},
        {"spec": {"template": template("web", "shop:2")}},
        {"metadata": {"annotations": {GENERATION: "9", "a": "b"}}},
        {"metadata": {"annotations": None}},
    ):
        note_patched(api, DAEMON_SETS, "web", patch)
    note_patched(api, DAEMON_SETS, "web", {"metadata": {"annotations": {GENERATION: "9"}}}, sub="status")
    api.patch(DAEMON_SETS, "web", {"spec": workload_spec("other")})
    counts = ("numberReady", "currentNumberScheduled", "numberMisscheduled", "numberAvailable", "collisionCount")
    try_statuses(api, DAEMON_SETS, "web", [dict.fromkeys(counts, -1)])
    api.delete(DAEMON_SETS, "web")


@scenario()
def revision_keeps_its_data(api: Recorder) -> None:
    fields: Obj
    for fields in ({}, {"data": 3}, {"data": [1]}, {"data": {}}, {"data": {"a": 1}, "revision": -1}):
        api.create(REVISIONS, REVISIONS("trial", **fields), query=DRY)
    first = api.create(REVISIONS, REVISIONS("first", data={"spec": {"a": 1}}, revision=1)).body
    owned = REVISIONS("second", data={"b": None}, revision=2)
    api.create(REVISIONS, with_metadata(owned, ownerReferences=[owner_reference(first, controller=True)]))
    for patch in ({"revision": 3}, {"revision": -1}, {"data": {"spec": {"a": 2}}}, {"data": None}):
        api.patch(REVISIONS, "first", patch)
    show_table(api, REVISIONS)
    api.delete(REVISIONS, "second")
