import asyncio
import ssl
from contextlib import asynccontextmanager

import aiohttp
import pytest

from fakeapi.cluster.blocking import access_to


@pytest.fixture
def cluster(fake_cluster):
    """With a running pod, `web`."""
    spec = {"containers": [{"name": "app", "image": "shop:1"}]}
    metadata = {"name": "web", "labels": {"app": "web"}}
    fake_cluster.apply({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
    return fake_cluster


@pytest.fixture
def behave(cluster):
    def behave(name="rule", **spec):
        cluster.apply(
            {"apiVersion": "fakeapi.test/v1", "kind": "PodBehavior", "metadata": {"name": name}, "spec": spec}
        )

    return behave


@pytest.fixture(params=["websocket", "spdy"])
def either_transport(request, monkeypatch):
    """Runs a test again with kubectl and oc kept from using WebSockets."""
    for name in ("KUBECTL_REMOTE_COMMAND_WEBSOCKETS", "KUBECTL_PORT_FORWARD_WEBSOCKETS"):
        monkeypatch.setenv(name, str(request.param == "websocket").lower())
    return request.param


@pytest.fixture
def open_socket():
    """Opens a WebSocket to a path below the pods of the namespace `default`."""

    @asynccontextmanager
    async def open_socket(cluster, path, **options):
        access = access_to(cluster)
        async with (
            asyncio.timeout(60),
            aiohttp.ClientSession(headers={"Authorization": f"Bearer {access.token}"}) as session,
            session.ws_connect(
                f"{access.url}/api/v1/namespaces/default/pods{path}",
                ssl=ssl.create_default_context(cafile=access.ca_file),
                **options,
            ) as socket,
        ):
            yield socket

    return open_socket


@pytest.fixture
def dial(open_socket):
    """Opens a WebSocket to a subresource of the pod `web`."""

    def dial(cluster, path, *protocols, method="GET"):
        return open_socket(cluster, f"/web/{path}", method=method, protocols=protocols)

    return dial
