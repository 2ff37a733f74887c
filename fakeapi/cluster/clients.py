"""Points the Python clients of Kubernetes at a cluster. None of them is a dependency."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import Any, NamedTuple

_PACKAGES = ("kubernetes", "kubernetes.aio", "kubernetes_asyncio")
_LOCATION = "KUBE_CONFIG_DEFAULT_LOCATION"
# Each of these leads some client to another cluster, whatever KUBECONFIG says. A pod has the first two.
_OTHER_CLUSTER = (
    "KUBERNETES_SERVICE_HOST",
    "KUBERNETES_SERVICE_PORT",
    "KUBERNETES_MASTER",
    "HELM_KUBEAPISERVER",
    "HELM_KUBECONTEXT",
)


class Access(NamedTuple):
    """How to reach a cluster as its administrator."""

    url: str
    token: str
    ca_file: str
    kubeconfig: str
    cache: str


def environment(access: Access) -> dict[str, str]:
    """This process's variables, changed so that kubectl and the like reach the cluster and no other."""
    kept = {name: value for name, value in os.environ.items() if name not in _OTHER_CLUSTER}
    return kept | {"KUBECONFIG": access.kubeconfig, "KUBECACHEDIR": access.cache}


def api_client(access: Access) -> Any:
    try:
        client = import_module("kubernetes.client")
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("api_client() needs the kubernetes package: pip install kubernetes") from error
    return client.ApiClient(_configuration(client, access))


def _configuration(client: Any, access: Access) -> Any:
    configuration = client.Configuration()
    configuration.host, configuration.ssl_ca_cert, configuration.proxy = access.url, access.ca_file, None
    # Releases of the clients differ in the name under which they look for the token.
    configuration.api_key = dict.fromkeys(("authorization", "BearerToken"), f"Bearer {access.token}")
    return configuration


@contextmanager
def as_default(access: Access) -> Iterator[None]:
    """Makes it the cluster that this process and its children reach when they name none.

    The clients read KUBECONFIG once, at import, and keep the configuration that was loaded last.
    """
    wanted = environment(access)
    before = {name: os.environ.get(name) for name in ("KUBECONFIG", "KUBECACHEDIR", *_OTHER_CLUSTER)}
    imported = {package: _defaults_of(package) for package in _imported()}
    with ExitStack() as undo:
        undo.callback(_restore_clients, imported)
        undo.callback(_set_variables, before)
        _set_variables({name: wanted.get(name) for name in before})
        for package in imported:
            _set_defaults(package, access.kubeconfig, _configuration(sys.modules[f"{package}.client"], access))
        yield


def _set_variables(values: Mapping[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def _imported() -> list[str]:
    return [package for package in _PACKAGES if f"{package}.config.kube_config" in sys.modules]


def _defaults_of(package: str) -> tuple[str, Any]:
    location = getattr(sys.modules[f"{package}.config.kube_config"], _LOCATION)
    return location, sys.modules[f"{package}.client"].Configuration._default


def _set_defaults(package: str, location: str, configuration: Any) -> None:
    for module in ("config", "config.kube_config"):
        setattr(sys.modules[f"{package}.{module}"], _LOCATION, location)
    client = sys.modules[f"{package}.client"]
    client.Configuration._default = configuration
    if hasattr(client.ApiClient, "_default"):  # newer releases also keep a client, made from the configuration
        client.ApiClient._default = None


def _restore_clients(imported: Mapping[str, tuple[str, Any]]) -> None:
    """A client that was first imported meanwhile gets the defaults that it would have had."""
    fresh = os.environ.get("KUBECONFIG", "~/.kube/config"), None
    for package in _imported():
        _set_defaults(package, *imported.get(package, fresh))
