"""Attaches CSI volumes to the nodes of their pods, and detaches them when the pods have gone.

A volume that only one node may use stays where it is for as long as a pod there needs it. That is why a rolling update
with a ReadWriteOnce claim stalls when the new pod lands on another node.

Upstream: pkg/controller/volume/attachdetach.
"""

from collections.abc import Collection, Hashable, Iterable

from fakeapi.helpers.attachment import attachment_name, needs_attaching
from fakeapi.helpers.node import TAINT_PREFIX, failure_of
from fakeapi.helpers.pod_state import is_finished
from fakeapi.helpers.volume import claim_key
from fakeapi.meta import field
from fakeapi.meta.objects import Key, Obj, dig, is_terminating, key_of, name_of, uid_of
from fakeapi.resources.core.node import NODES
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.core.volume.persistentvolume import PERSISTENT_VOLUMES
from fakeapi.resources.core.volume.persistentvolumeclaim import PERSISTENT_VOLUME_CLAIMS, pods_by_claim
from fakeapi.resources.storage.csi import CSI_DRIVERS
from fakeapi.resources.storage.volumeattachment import VOLUME_ATTACHMENTS
from fakeapi.runtime.context import Context
from fakeapi.runtime.controller import Controller

_UNMOUNT_SECONDS = 360
"""How long a failed node is given to unmount a volume, before it is detached by force."""
_NODE = "node"
"""Stands in the namespace of a key that names a node. Any other key names a volume."""


def _volume_of(attachment: Obj) -> str:
    name: str = attachment["spec"]["source"].get("persistentVolumeName", "")
    return name


def _by_volume(attachment: Obj) -> Collection[Hashable]:
    return (_volume_of(attachment),)


def _attached_by_node(attachment: Obj) -> Collection[Hashable]:
    return (attachment["spec"]["nodeName"],) if attachment["status"]["attached"] else ()


def _mounting_by_node(pod: Obj) -> Collection[Hashable]:
    """An index of the pods that hold claims on a node: under that node, and under None."""
    return (None, pod["spec"]["nodeName"]) if _holds_volumes(pod) and pods_by_claim(pod) else ()


def _holds_volumes(pod: Obj) -> bool:
    return "nodeName" in pod["spec"] and not is_finished(pod)


def _may_unmount_later(node: Obj | None) -> bool:
    """A failed or deleted node cannot report that it is done with a volume. The taint says so for it."""
    written_off = any(t["key"] == f"{TAINT_PREFIX}out-of-service" for t in dig(node, "spec", "taints", default=()))
    return node is None or (failure_of(node) is not None and not written_off)


def _is_ours(attachment: Obj, volume: Obj | None) -> bool:
    """Whether the attachment has the name that Kubernetes gives one of that volume."""
    if volume is None or "csi" not in volume["spec"]:
        return False
    return name_of(attachment) == attachment_name(volume, attachment["spec"]["nodeName"])


class AttachDetachController(Controller):
    name = "attachdetach"
    resource = PERSISTENT_VOLUMES

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._unused_since: dict[str, float] = {}
        """For the attachments to failed nodes that no pod needs."""
        self._told: dict[str, set[str]] = {}
        """For each volume, the pods that have had their Multi-Attach error."""
        self._listed: dict[str, dict[str, Obj]] = {}
        """For each node, what its `status.volumesAttached` should say of each attachment."""
        self._fresh: set[str] = set()
        """The attachments whose pods have yet to hear that they succeeded."""
        self._orphans: set[str] = set()
        """The attachments whose volume was deleted under them."""

    def start(self) -> None:
        self.watch(PODS, self._pod_changed, _mounting_by_node)
        self.watch(PERSISTENT_VOLUME_CLAIMS, lambda old, new: self._volumes([key_of(new)] if new else ()))
        self.watch(PERSISTENT_VOLUMES, self._volume_changed)
        self.watch(VOLUME_ATTACHMENTS, self._attachment_changed)
        self.watch(NODES, self._node_changed)
        self.watch(CSI_DRIVERS, lambda old, new: map(key_of, self.api.lookup(PERSISTENT_VOLUMES)))

    def _volumes(self, claims: Iterable[Hashable]) -> list[Key]:
        table = self.api.table(PERSISTENT_VOLUME_CLAIMS)
        found = (dig(table.find(key), "spec", "volumeName") for key in claims if isinstance(key, tuple))
        return [("", name) for name in found if name]

    def _volume_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if old is None or new is not None:
            return self.own_key(old, new)
        for attachment in self.api.lookup(VOLUME_ATTACHMENTS, _by_volume, name_of(old)):
            if _is_ours(attachment, old):
                self._orphans.add(name_of(attachment))
        return (key_of(old),)

    def _pod_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if old and new and _holds_volumes(old) == _holds_volumes(new):
            return ()
        return self._volumes(pods_by_claim(new or old or {}))

    def _attachment_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        attachment = new or old or {}
        name, node, key = name_of(attachment), attachment["spec"]["nodeName"], ("", _volume_of(attachment))
        if bool(dig(old, "status", "attached")) == bool(is_attached := dig(new, "status", "attached")):
            return (key,)
        listed, volume = self._listed.setdefault(node, {}), self.api.find(PERSISTENT_VOLUMES, key)
        listed.pop(name, None)
        if is_attached and volume and _is_ours(attachment, volume):
            unique = "kubernetes.io/csi/{driver}^{volumeHandle}".format_map(volume["spec"]["csi"])
            listed[name] = {"name": unique, "devicePath": ""}
            if old is not None:
                self._fresh.add(name)
        return key, (_NODE, node)

    def _node_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if old and new and _may_unmount_later(old) == _may_unmount_later(new):
            return ()
        name = name_of(new or old or {})
        claims = (key for pod in self.api.lookup(PODS, _mounting_by_node, name) for key in pods_by_claim(pod))
        attached = self.api.lookup(VOLUME_ATTACHMENTS, _attached_by_node, name)
        return [*self._volumes(claims), *(("", _volume_of(each)) for each in attached)]

    async def reconcile(self, key: Key) -> None:
        if key[0] == _NODE:
            await self._report(key[1])
            return
        volume = self.api.find(PERSISTENT_VOLUMES, key)
        users = self._users(volume) if volume else {}
        for attachment in self.api.lookup(VOLUME_ATTACHMENTS, _by_volume, key[1]):
            name, node = name_of(attachment), attachment["spec"]["nodeName"]
            if node in users:
                self._unused_since.pop(name, None)
                for pod in users[node] if name in self._fresh else ():
                    done = f"AttachVolume.Attach succeeded for volume {field.quote(key[1])} "
                    self.events.normal(pod, "SuccessfulAttachVolume", done)
            elif (_is_ours(attachment, volume) or name in self._orphans) and not is_terminating(attachment):
                await self._detach(key, attachment)
            self._fresh.discard(name)
        told = self._told.pop(key[1], set())
        if volume is not None:
            await self._attach(volume, users, told)

    def _users(self, volume: Obj) -> dict[str, list[Obj]]:
        """Returns the pods that need the volume attached, by their nodes."""
        users: dict[str, list[Obj]] = {}
        if "csi" not in volume["spec"] or (key := claim_key(volume)) is None:
            return users
        claim = self.api.find(PERSISTENT_VOLUME_CLAIMS, key)
        is_bound = dig(claim, "status", "phase") == "Bound" and dig(claim, "spec", "volumeName") == name_of(volume)
        if is_bound and needs_attaching(self.api.find(CSI_DRIVERS, ("", volume["spec"]["csi"]["driver"]))):
            for pod in filter(_holds_volumes, self.api.lookup(PODS, pods_by_claim, key)):
                if self.api.find(NODES, ("", pod["spec"]["nodeName"])):
                    users.setdefault(pod["spec"]["nodeName"], []).append(pod)
        return users

    async def _detach(self, key: Key, attachment: Obj) -> None:
        node = self.api.find(NODES, ("", attachment["spec"]["nodeName"]))
        if attachment["status"]["attached"] and _may_unmount_later(node):
            due = self._unused_since.setdefault(name_of(attachment), self.clock.now()) + _UNMOUNT_SECONDS
            if due > self.clock.now():
                self.enqueue_at(key, due)
                return
        await self.api.delete(VOLUME_ATTACHMENTS, attachment)
        self._unused_since.pop(name_of(attachment), None)
        self._orphans.discard(name_of(attachment))

    async def _attach(self, volume: Obj, users: dict[str, list[Obj]], told: set[str]) -> None:
        is_shared = not {"ReadWriteMany", "ReadOnlyMany"}.isdisjoint(volume["spec"]["accessModes"])
        for node, pods in users.items():
            if self.api.find(VOLUME_ATTACHMENTS, ("", name := attachment_name(volume, node))):
                continue
            others = [] if is_shared else self.api.lookup(VOLUME_ATTACHMENTS, _by_volume, name_of(volume))
            if holders := [each["spec"]["nodeName"] for each in others if _is_ours(each, volume)]:
                why = "Volume is already exclusively attached to one node and can't be attached to another"
                if names := [name_of(pod) for holder in holders for pod in users.get(holder, ())]:
                    why = f"Volume is already used by pod(s) {', '.join(names)}"
                self._told.setdefault(name_of(volume), set()).update(map(uid_of, pods))
                for pod in (pod for pod in pods if uid_of(pod) not in told):
                    message = f"Multi-Attach error for volume {field.quote(name_of(volume))} {why}"
                    self.events.warning(pod, "FailedAttachVolume", message)
            else:
                source = {"persistentVolumeName": name_of(volume)}
                spec = {"attacher": volume["spec"]["csi"]["driver"], "nodeName": node, "source": source}
                await self.api.create(VOLUME_ATTACHMENTS, {"metadata": {"name": name}, "spec": spec})

    async def _report(self, name: str) -> None:
        """Lists the attached volumes in the node's status."""
        node, attached = self.api.find(NODES, ("", name)), list(self._listed.get(name, {}).values())
        if not attached:
            self._listed.pop(name, None)
        if node is not None and attached != node["status"].get("volumesAttached", []):
            await self.api.patch(NODES, node, {"status": {"volumesAttached": attached}}, "status")


class Attacher(Controller):
    """Plays every driver's part: it reports as attached what the attach/detach controller asks for."""

    name = "attacher"
    manager = "csi-attacher"
    resource = VOLUME_ATTACHMENTS

    async def reconcile(self, key: Key) -> None:
        if (attachment := self.api.find(VOLUME_ATTACHMENTS, key)) is None or is_terminating(attachment):
            return
        if _is_ours(attachment, self.api.find(PERSISTENT_VOLUMES, ("", _volume_of(attachment)))):
            await self.api.set_status(VOLUME_ATTACHMENTS, attachment, attachment["status"] | {"attached": True})
