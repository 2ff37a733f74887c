"""How a client reaches a cluster: its address, its credentials and the variables that name them."""

import inspect
import os
from contextlib import closing
from dataclasses import dataclass
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit
from weakref import WeakSet

from .thread import LoopThread

# Each of these leads some client to another cluster or identity, whatever KUBECONFIG says. A pod has the first two.
_OTHER_CLUSTER = (
    *(f"KUBERNETES_{name}" for name in ("SERVICE_HOST", "SERVICE_PORT", "MASTER")),
    *(f"HELM_KUBE{name}" for name in ("APISERVER", "CONTEXT", "TOKEN", "CAFILE", "ASUSER", "ASGROUPS")),
    "HELM_KUBETLS_SERVER_NAME",
    "HELM_NAMESPACE",
)
_CHILD_SITE = os.path.join(os.path.dirname(__file__), "child_site")


@dataclass(frozen=True, eq=False)
class Access:
    """How to reach a cluster. Without a token, the credentials are those in the kubeconfig."""

    url: str
    token: str
    ca_file: str
    kubeconfig: str
    cache: str
    namespace: str = "default"
    """What stands in for `default`."""

    def __post_init__(self) -> None:
        HELD.add(self)


# The clusters that this process holds. It keeps none of them alive.
HELD: WeakSet[Access] = WeakSet()


def environment(access: Access) -> dict[str, str]:
    """This process's variables, changed so that kubectl and the like reach the cluster and no other."""
    return {name: value for name, value in {**os.environ, **variables_of(access)}.items() if value is not None}


def api_client(access: Access) -> Any:
    try:
        client = import_module("kubernetes.client")
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("api_client() needs the kubernetes package: pip install kubernetes") from error
    return client.ApiClient(configured(client.Configuration(), access))


def variables_of(access: Access) -> dict[str, str | None]:
    caches = {"KUBECACHEDIR": access.cache, "HELM_CACHE_HOME": os.path.join(access.cache, "helm")}
    return {**dict.fromkeys(_OTHER_CLUSTER), **caches, **_for_python(access), "KUBECONFIG": access.kubeconfig}


def _for_python(access: Access) -> dict[str, str]:
    """Python's clients, unlike Go's, would send even what is for loopback to a proxy. A real cluster may need one."""
    others = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry not in ("", _CHILD_SITE)]
    variables = {"PYTHONPATH": os.pathsep.join([_CHILD_SITE, *others])}
    if access.token and any(name.lower() in ("https_proxy", "http_proxy", "all_proxy") for name in os.environ):
        for name in ("no_proxy", "NO_PROXY"):
            if (exempt := os.environ.get(name) or os.environ.get(name.swapcase())) != "*":
                variables[name] = ",".join(filter(None, (exempt, urlsplit(access.url).hostname)))
    return variables


def configured(configuration: Any, access: Access, package: str = "kubernetes") -> Any:
    if access.token:
        configuration.host, configuration.ssl_ca_cert, configuration.proxy = access.url, access.ca_file, None
        configuration.cert_file = configuration.key_file = None  # another cluster's would fail the handshake
        # Releases of the clients differ in the name under which they look for the token.
        configuration.api_key = dict.fromkeys(("authorization", "BearerToken"), f"Bearer {access.token}")
    else:
        load = import_module(f"{package}.config").load_kube_config
        if inspect.iscoroutine(loading := load(access.kubeconfig, client_configuration=configuration)):
            with closing(LoopThread()) as thread:
                thread.wait(loading)
    return configuration
