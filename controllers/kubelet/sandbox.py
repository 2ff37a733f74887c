"""What the containers of one pod share: the objects that they read, their notes, and word of changes to their files."""

from collections.abc import Callable, MutableMapping
from typing import Any

from fakeapi.meta.objects import Key, Obj, key_of, uid_of
from fakeapi.resources.core.configmap import CONFIG_MAPS
from fakeapi.resources.core.secret import SECRETS
from fakeapi.resources.core.volume.persistentvolume import PERSISTENT_VOLUMES
from fakeapi.resources.core.volume.persistentvolumeclaim import PERSISTENT_VOLUME_CLAIMS
from fakeapi.resources.resource.claim import RESOURCE_CLAIMS
from fakeapi.resources.storage.csi import CSI_DRIVERS
from fakeapi.resources.storage.volumeattachment import VOLUME_ATTACHMENTS
from fakeapi.runtime.controller import Controller

from .assumed_secrets import with_assumed_keys

SOURCES = {"ConfigMap": CONFIG_MAPS, "Secret": SECRETS, "PersistentVolumeClaim": PERSISTENT_VOLUME_CLAIMS}
SOURCES |= {each.kind: each for each in (PERSISTENT_VOLUMES, CSI_DRIVERS, VOLUME_ATTACHMENTS, RESOURCE_CLAIMS)}
Source = tuple[str, Key]
Readers = dict[Source, dict["Sandbox", None]]
"""The pods that have read each object, or the files that are kept with it."""


class Sandbox:
    __slots__ = (
        *("_readers", "_seen", "address", "api", "changes", "has_idle_probe", "key", "kubelet", "listeners", "node"),
        *("lacks_secrets", "pod", "tokens", "uid"),
    )

    def __init__(self, kubelet: Controller, readers: Readers, pod: Obj, node: Obj) -> None:
        self.kubelet, self.api, self._readers = kubelet, kubelet.api, readers
        self.pod, self.node, self.uid, self.key = pod, node, uid_of(pod), key_of(pod)
        self.address: str = pod["status"].get("podIP", "")
        self.changes = 0
        """Counts the changes to anything that a command in the pod can see."""
        self.has_idle_probe = False
        self.lacks_secrets = False
        """It runs on assumed Secrets, so nobody knows what its commands would read."""
        self.listeners: dict[Callable[[], object], None] = {}
        self.tokens: dict[str, tuple[float, str]] = {}
        """The tokens in its volumes, with the time at which each is renewed."""
        self._seen: dict[Source, Obj | None] = {}

    def notes(self) -> MutableMapping[str, Any]:
        return self.api.notebook(self.uid)

    def wake(self) -> None:
        """Gets the pod another look from the kubelet."""
        self.kubelet.enqueue(self.key)

    def subscribe(self, source: Source) -> None:
        self._seen.setdefault(source, None)
        self._readers.setdefault(source, {})[self] = None

    def find(self, kind: str, name: str) -> Obj | None:
        """Returns an object of the pod's namespace, or of none. From now on, a change to it reaches the pod."""
        self.subscribe(source := (kind, (self.key[0] if SOURCES[kind].namespaced else "", name)))
        found = self.api.find(SOURCES[kind], source[1])
        if kind == "Secret" and (whole := with_assumed_keys(found, name, self.pod, self.api.assumptions)) is not found:
            found, self.lacks_secrets = whole, True
        if found is not None:
            self._seen[source] = found
        return found

    def last_seen(self, kind: str, name: str) -> Obj | None:
        """A volume keeps the files of an object that has been deleted."""
        return self.find(kind, name) or self._seen[kind, (self.key[0], name)]

    def changed(self, source: Source | None = None) -> None:
        """Tells the pod's processes and probes of a change, and with a `source`, those of all pods that share it."""
        self.api.logs.on_write()
        for sandbox in (self,) if source is None else self._readers.get(source, ()):
            sandbox.changes += 1
            for listener in sandbox.listeners:
                listener()
            if sandbox.has_idle_probe:
                sandbox.has_idle_probe = False
                sandbox.wake()

    def close(self) -> None:
        for source in self._seen:
            del self._readers[source][self]
            if not self._readers[source]:
                del self._readers[source]
        self._seen.clear()
