"""A CSI volume is attached to the node of its pod, and a ReadWriteOnce one to a single node at a time."""

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import EVENTS, NODES, PODS
from conformance.harness.manifests import container, pod

from ._manifests import CSI, bound, claim, offer, volume

ATTACHMENTS = Kind("storage.k8s.io/v1", "VolumeAttachment", "volumeattachments", namespaced=False)
DRIVERS = Kind("storage.k8s.io/v1", "CSIDriver", "csidrivers", namespaced=False)


def mount(api: Recorder, name: str, node: int, claimed: str) -> None:
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": claimed}}]
    containers = [container(volumeMounts=[{"name": "data", "mountPath": "/data"}])]
    api.quiet.create(PODS, pod(name, nodeName=f"node-{node}", volumes=volumes, containers=containers))


def note_event(api: Recorder, name: str, reason: str) -> None:
    event = api.wait_items(EVENTS, bool, fields=f"involvedObject.name={name},reason={reason}")[0]
    api.note(name, {key: event[key] for key in ("type", "reason", "message", "source")})


def attach(api: Recorder, *nodes: str) -> None:
    """Waits for attachments to exactly those nodes, and plays the driver, which the real side lacks."""

    def places(attachments: list[Obj]) -> list[str]:
        return sorted(each["spec"]["nodeName"] for each in attachments)

    found = api.wait_items(ATTACHMENTS, lambda attachments: places(attachments) == list(nodes))
    api.note("attachments", {each["metadata"]["name"]: each["spec"] for each in found})
    for each in found:
        api.quiet.patch(ATTACHMENTS, each["metadata"]["name"], {"status": {"attached": True}}, sub="status")


@scenario(exclusive=True)
def a_volume_follows_its_pods(api: Recorder) -> None:
    managed = {"metadata": {"annotations": {"volumes.kubernetes.io/controller-managed-attach-detach": "true"}}}
    for name in ("node-1", "node-2"):
        api.quiet.patch(NODES, name, managed)
    api.quiet.create(DRIVERS, DRIVERS("files.example.com", spec={"attachRequired": False}))
    for name, modes, source in (
        ("once", ["ReadWriteOnce"], CSI),
        ("many", ["ReadWriteMany"], CSI | {"volumeHandle": "disk-2"}),
        ("files", ["ReadWriteOnce"], CSI | {"driver": "files.example.com"}),
    ):
        offered = offer(api, volume(api, name, accessModes=modes, csi=source))
        bound(api, claim(api, name, accessModes=modes, volumeName=offered))

    mount(api, "old", 1, "once")
    attach(api, "node-1")
    note_event(api, "old", "SuccessfulAttachVolume")
    api.note("node", api.wait(NODES, "node-1", lambda n: n["status"]["volumesAttached"])["status"]["volumesAttached"])
    mount(api, "new", 2, "once")
    note_event(api, "new", "FailedAttachVolume")
    api.quiet.delete(PODS, "old")
    attach(api, "node-2")
    note_event(api, "new", "SuccessfulAttachVolume")
    api.wait(NODES, "node-1", lambda node: "volumesAttached" not in node["status"])
    api.quiet.delete(PODS, "new")
    attach(api)

    for node in (1, 2):
        mount(api, f"files-{node}", node, "files")
        mount(api, f"many-{node}", node, "many")
    attach(api, "node-1", "node-2")
    note_event(api, "many-2", "SuccessfulAttachVolume")
    api.note("refusals", len(api.items(EVENTS, fields="reason=FailedAttachVolume")))
