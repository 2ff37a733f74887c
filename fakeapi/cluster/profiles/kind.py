"""The profile that stands in for kind, k3d and minikube: Kubernetes alone, with what their suites assume."""

from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name

from fakeapi.meta.identity import User
from fakeapi.meta.objects import Obj, copy, merged
from fakeapi.meta.settings import Settings
from fakeapi.resources.core.node import FIRST_NODES
from fakeapi.resources.install import Bootstrap
from fakeapi.resources.storage.storageclass import STANDARD_CLASS_SEED
from fakeapi.schema import yaml

from .profile import Profile

_CONTROL_PLANE = "kind-control-plane"
_ROLE = "node-role.kubernetes.io/control-plane"
_STATIC_PODS = {
    "etcd": "3.6.5-0",
    **dict.fromkeys(("kube-apiserver", "kube-controller-manager", "kube-scheduler"), "v1.34.3"),
}


def _nodes(settings: Settings) -> Iterator[Obj]:
    """Yields the usual nodes with kind's names. As there, the first takes ordinary pods only while it is alone."""
    for index, node in enumerate(FIRST_NODES.objects(settings)):
        name = f"kind-worker{index if index > 1 else ''}" if index else _CONTROL_PLANE
        labels = {key: value for key, value in node["metadata"]["labels"].items() if ".kubernetes.io/" not in key}
        labels |= {"beta.kubernetes.io/os": "linux", "beta.kubernetes.io/arch": "amd64", "kubernetes.io/hostname": name}
        spec = node["spec"] | {"providerID": f"kind://docker/kind/{name}"}
        if not index:
            labels[_ROLE] = ""
            if settings.nodes > 1:
                spec["taints"] = [{"key": _ROLE, "effect": "NoSchedule"}]
        addresses = [node["status"]["addresses"][0], {"type": "Hostname", "address": name}]
        yield merged(node, {"status": {"addresses": addresses}}) | {
            "metadata": {"name": name, "labels": labels},
            "spec": spec,
        }


def _static_pods(settings: Settings) -> Iterator[Obj]:
    for name, version in _STATIC_PODS.items() if settings.nodes else ():
        labels = {"component": name, "tier": "control-plane"}
        yield {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": f"{name}-{_CONTROL_PLANE}", "namespace": "kube-system", "labels": labels},
            "spec": {
                "nodeName": _CONTROL_PLANE,
                "hostNetwork": True,
                "automountServiceAccountToken": False,
                "priorityClassName": "system-node-critical",
                "tolerations": [{"operator": "Exists", "effect": "NoExecute"}],
                "containers": [{"name": name, "image": f"registry.k8s.io/{name}:{version}"}],
            },
        }


def _listed(settings: Settings) -> list[Obj]:
    return [copy(obj) for _, obj in yaml.documents(Path(__file__).with_suffix(".yaml").read_bytes())]


PROFILE = Profile(
    settings=Settings(nodes=1, pace="real", openshift=False, disabled_controllers=frozenset({"metrics-server"})),
    admin=User("kubernetes-admin", ("kubeadm:cluster-admins",)),
    controllers=(resolve_name("fakeapi_controllers.autoscaling.metrics_server:InstalledMetricsServer"),),
    objects=(
        FIRST_NODES._replace(objects=_nodes),
        Bootstrap(30, _listed, manager="kubeadm"),
        Bootstrap(31, _static_pods, manager="kubelet"),
    ),
    without_objects=(FIRST_NODES, STANDARD_CLASS_SEED),
)
