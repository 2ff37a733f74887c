"""A real cluster for asyncio callers. What runs a program is awaited, and runs on a thread."""

import asyncio
import builtins
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fakeapi.cluster import waiting
from fakeapi.cluster.kubectl import Argument
from fakeapi.cluster.load import manifests
from fakeapi.meta import realtime
from fakeapi.meta.objects import Obj

from .remote import RemoteCluster
from .simulator_only import Real, RealCluster, SimulatorOnly


class AsyncRemoteClock(Real):
    advance = SimulatorOnly("clock.")

    async def now(self) -> float:
        return realtime.wall()


class AsyncRemoteCluster(RealCluster):
    def __init__(self, cluster: RemoteCluster) -> None:
        super().__init__(cluster._refusal)
        self._cluster, self.clock = cluster, AsyncRemoteClock(cluster._refusal)

    @property
    def url(self) -> str:
        return self._cluster.url

    @property
    def kubeconfig(self) -> Path:
        return self._cluster.kubeconfig

    def api_client(self) -> Any:
        return self._cluster.api_client()

    async def kubectl(self, *arguments: Argument, input: str = "", timeout: float | None = None) -> str:
        return await asyncio.to_thread(self._cluster.kubectl, *arguments, input=input, timeout=timeout)

    async def oc(self, *arguments: Argument, input: str = "", timeout: float | None = None) -> str:
        return await asyncio.to_thread(self._cluster.oc, *arguments, input=input, timeout=timeout)

    async def apply(self, source: manifests.Source, *, namespace: str | None = None) -> None:
        await asyncio.to_thread(self._cluster.apply, source, namespace=namespace)

    async def get(self, reference: str, *, namespace: str = "default") -> Obj:
        return await asyncio.to_thread(self._cluster.get, reference, namespace=namespace)

    async def list(
        self, kind: str, *, namespace: str | None = "default", labels: str | Mapping[str, str] = "", fields: str = ""
    ) -> builtins.list[Obj]:
        return await asyncio.to_thread(self._cluster.list, kind, namespace=namespace, labels=labels, fields=fields)

    async def condition(self, reference: str, type: str, *, namespace: str = "default") -> Obj | None:
        return await asyncio.to_thread(self._cluster.condition, reference, type, namespace=namespace)

    async def delete(self, reference: str, *, namespace: str = "default") -> None:
        await asyncio.to_thread(self._cluster.delete, reference, namespace=namespace)

    async def wait_for(
        self, reference: str, condition: waiting.Condition = None, *, namespace: str = "default", timeout: float = 60
    ) -> Obj:
        return await asyncio.to_thread(
            self._cluster.wait_for, reference, condition, namespace=namespace, timeout=timeout
        )

    async def wait_for_deletion(self, reference: str, *, namespace: str = "default", timeout: float = 60) -> None:
        await asyncio.to_thread(self._cluster.wait_for_deletion, reference, namespace=namespace, timeout=timeout)
