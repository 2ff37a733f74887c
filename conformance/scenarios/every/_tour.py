"""Take the sample of one resource through all its verbs."""

from typing import Any

from conformance.harness import Kind, Obj, Recorder, Reply
from conformance.harness.manifests import with_metadata
from conformance.harness.recorder import TABLE
from conformance.harness.transcript import dicts_in
from conformance.samples import address, samples

VERBS = ("create", "get", "list", "table", "watch", "update", "patch", "apply", "dry-run", "field-selectors", "delete")
SCALED = {"Deployment", "ReplicaSet", "ReplicationController", "StatefulSet"}
_CONDITION = {"type": "Sampled", "status": "True", "reason": "Tried", "message": "It was tried."}
_DATED = {"conditions": [_CONDITION | {"lastTransitionTime": "2020-01-01T00:00:00Z"}]}
# What to write to the status of each kind that has the subresource.
STATUSES: dict[str, Obj] = {
    **dict.fromkeys(("APIService", "CertificateSigningRequest", "CustomResourceDefinition", "FlowSchema"), _DATED),
    **dict.fromkeys(("Namespace", "Node", "PersistentVolumeClaim", "Pod", "PodDisruptionBudget", "Service"), _DATED),
    **dict.fromkeys(("PriorityLevelConfiguration", "ServiceCIDR", "ValidatingAdmissionPolicy"), _DATED),
    **dict.fromkeys(("DaemonSet", "Deployment", "StatefulSet"), {"collisionCount": 3}),  # noqa: RUF024
    **dict.fromkeys(("ReplicaSet", "ReplicationController"), {"replicas": 3}),  # noqa: RUF024
    "CronJob": {"lastScheduleTime": "2020-01-01T00:00:00Z"},
    "HorizontalPodAutoscaler": {"currentReplicas": 2},
    "Ingress": {"loadBalancer": {"ingress": [{"hostname": "lb.example.com"}]}},
    "Job": {"failed": 1},
    "PersistentVolume": {"message": "It was tried."},
    "ResourceClaim": {"allocation": {"devices": {}}},
    "ResourceQuota": {"used": {"secrets": "1"}},
    "VolumeAttachment": {"attached": True},
}
# The kinds that a controller of the real side writes to.
_CONTROLLED = SCALED | {
    *("CustomResourceDefinition", "DaemonSet", "FlowSchema", "HorizontalPodAutoscaler", "Job", "Node"),
    *("PersistentVolume", "PersistentVolumeClaim", "PodDisruptionBudget", "ResourceQuota", "ServiceCIDR"),
    *("ValidatingAdmissionPolicy", "VolumeAttributesClass"),
}
# These take the real side five or ten seconds to go.
_SLOW_TO_GO = {"Namespace", "ServiceCIDR"}
_MANAGERS = ("conformance", "first", "second")
# Every field selector that any resource has, and a few that none has.
_FIELDS = """
    metadata.name metadata.namespace metadata.uid name type reason source reportingComponent reportingController
    involvedObject.kind involvedObject.namespace involvedObject.name involvedObject.uid involvedObject.apiVersion
    involvedObject.resourceVersion involvedObject.fieldPath regarding.kind regarding.namespace regarding.name
    regarding.uid regarding.apiVersion regarding.resourceVersion regarding.fieldPath spec.nodeName spec.host
    spec.restartPolicy spec.schedulerName spec.serviceAccountName spec.hostNetwork spec.unschedulable spec.clusterIP
    spec.type spec.signerName spec.driver spec.pool.name spec.replicas status.phase status.podIP status.podIPs
    status.nominatedNodeName status.replicas status.successful
""".split()  # noqa: SIM905


class Tour:
    def __init__(self, api: Recorder, kind: Kind) -> None:
        api.alias(address(api.unique), "address")
        self.api, self.kind, self.controlled = api, kind, kind.kind in _CONTROLLED
        self.labels = f"tour={api.unique('tour')}"
        self.sample = with_metadata(samples(api.unique)[kind], labels={"tour": api.unique("tour")})
        self.name: str = self.sample["metadata"]["name"]

    def play(self) -> None:
        api, kind, name = self.api, self.kind, self.name
        self._rehearse()
        with api.watch(kind, labels=self.labels) as watch:
            created = api.create(kind, self.sample).body
            watch.take(1)
        start = len(api.transcript.steps)
        api.create(kind, self.sample)
        api.get(kind, name)
        api.list(kind, labels=self.labels)
        api.table(kind, labels=self.labels)
        self._select(created)
        self._change()
        self._change_subresources()
        self._delete()
        if self.controlled:
            _forget_controllers(api.transcript.steps[start:])

    def _rehearse(self) -> None:
        api, kind, dry = self.api, self.kind, {"dryRun": "All"}
        api.create(kind, self.sample, query=dry, headers={"Accept": TABLE})
        for name in ("Not_A_Name", "not%a/name"):
            api.create(kind, with_metadata(self.sample, name=name), query=dry)
        api.create(kind, kind(self.name), query=dry)
        api.replace(kind, self.sample, query=dry)
        api.get(kind, self.name)

    def _select(self, created: Obj) -> None:
        """Which selectors the resource has, and whether each finds the sample by the value at that path."""
        found = {}
        for path in _FIELDS:
            value: Any = created
            for step in path.split("."):
                value = value.get(step, "") if isinstance(value, dict) else ""
            text = value if isinstance(value, str) else str(value).lower() if isinstance(value, int) else ""
            reply = self._unrecorded(self.api.list(self.kind, labels=self.labels, fields=f"{path}={text}"))
            if reply.code != 400:
                racing = self.controlled and path.startswith("status.")
                found[path] = reply.code if racing or not reply.ok else len(reply.body["items"])
        self.api.note("field selectors", found)
        self.api.list(self.kind, fields="spec.nothing=1")

    def _change(self) -> None:
        api, kind, name = self.api, self.kind, self.name
        while (reply := api.replace(kind, with_metadata(api.wait(kind, name), labels={"put": "a"}))).code == 409:
            self._unrecorded(reply)
        if not self.controlled:
            api.replace(kind, with_metadata(reply.body, resourceVersion=None))
        api.patch(kind, name, {"metadata": {"labels": {"merge": "a"}}})
        api.patch(kind, name, {"metadata": {"labels": {"strategic": "a"}}}, "strategic")
        api.patch(kind, name, [{"op": "remove", "path": "/metadata/labels/merge"}], "json")
        api.apply(kind, with_metadata(self.sample, labels={"applied": "a"}), "first", force=True)
        api.apply(kind, kind(name, metadata={"labels": {"applied": "b"}}), "second")

    def _change_subresources(self) -> None:
        """Only dry runs, so that no controller has anything to undo or to start."""
        api, kind, name, dry = self.api, self.kind, self.name, {"dryRun": "All"}
        if status := STATUSES.get(kind.kind):
            api.get(kind, name, sub="status")
            change = {"metadata": {"labels": {"status": "a"}}, "status": status}
            reply = api.patch(kind, name, change, sub="status", query=dry)
            api.note("status", reply.ok and {key: reply.body["status"].get(key) for key in status})
        if kind.kind in SCALED:
            api.get(kind, name, sub="scale")
            api.patch(kind, name, {"spec": {"replicas": 2}}, sub="scale", query=dry)

    def _delete(self) -> None:
        api, kind, name = self.api, self.kind, self.name
        if kind.kind in _SLOW_TO_GO:
            api.delete_collection(kind, labels=self.labels, query={"dryRun": "All"})
            api.note("delete", self._unrecorded(api.delete(kind, name)).code)
            return
        with api.quiet.watch(kind, labels=self.labels) as watch:
            api.delete(kind, name)
            watch.until_event("DELETED", name)
        api.delete(kind, name)
        api.quiet.create(kind, self.sample)
        api.delete_collection(kind, labels=self.labels)
        api.wait_gone(kind, name)

    def _unrecorded(self, reply: Reply) -> Reply:
        self.api.transcript.steps.pop()
        return reply


def _forget_controllers(steps: list[Obj]) -> None:
    """Take out of recorded steps all that depends on how far a controller had got."""
    for node in list(dicts_in(steps)):
        if "cells" in node:
            node["cells"] = node["cells"][:1]
        if "uid" in (metadata := node.get("metadata") or {}):
            node.pop("status", None)
            for name in ("resourceVersion", "annotations", "finalizers"):
                metadata.pop(name, None)
            if "managedFields" in metadata:
                metadata["managedFields"] = [each for each in metadata["managedFields"] if each["manager"] in _MANAGERS]
        node.get("fieldsV1", {}).pop("f:status", None)
