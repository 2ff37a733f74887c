"""The `kubernetes` Service of a new cluster. Nothing listens at the addresses that it names."""

from collections.abc import Iterator
from ipaddress import IPv4Network

from fakeapi.meta.objects import Obj
from fakeapi.meta.settings import Settings
from fakeapi.resources.discovery.endpointslice import SERVICE_NAME
from fakeapi.resources.install import Bootstrap

from ..endpoints import SKIP_MIRROR

_SERVER_IP, _SERVER_PORT = "172.18.0.1", 6443


def _objects(settings: Settings) -> Iterator[Obj]:
    def named(api_version: str, kind: str, labels: Obj) -> Obj:
        metadata = {"name": "kubernetes", "namespace": "default", "labels": labels}
        return {"apiVersion": api_version, "kind": kind, "metadata": metadata}

    ports = [{"name": "https", "port": _SERVER_PORT}]
    yield named("v1", "Service", {"component": "apiserver", "provider": "kubernetes"}) | {
        "spec": {
            "clusterIP": str(IPv4Network(settings.service_range)[1]),
            "ipFamilyPolicy": "SingleStack",
            "ports": [{"name": "https", "port": 443, "targetPort": _SERVER_PORT}],
        }
    }
    yield named("v1", "Endpoints", {SKIP_MIRROR: "true"}) | {
        "subsets": [{"addresses": [{"ip": _SERVER_IP}], "ports": ports}]
    }
    yield named("discovery.k8s.io/v1", "EndpointSlice", {SERVICE_NAME: "kubernetes"}) | {
        "addressType": "IPv4",
        "endpoints": [{"addresses": [_SERVER_IP], "conditions": {"ready": True}}],
        "ports": ports,
    }


KUBERNETES_SERVICE = Bootstrap(20, _objects)
