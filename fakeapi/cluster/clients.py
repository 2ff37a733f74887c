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
    variables = {name: os.environ.get(name) for name in ("KUBECONFIG", "KUBECACHEDIR", *_OTHER_CLUSTER)}
    defaults = {place: getattr(*place) for place in _default_places()}
    with ExitStack() as undo:
        undo.callback(_restore_defaults, defaults)
        undo.callback(_set_variables, variables)
        _set_variables({name: wanted.get(name) for name in variables})
        for holder, name in defaults:
            setattr(holder, name, access.kubeconfig if name == _LOCATION else None)
        for client in _imported("client"):
            if (earlier := defaults[client.Configuration, "_default"]) is not None:
                undo.enter_context(_refusing(client, earlier.host))
            client.Configuration.set_default(_configuration(client, access))
        yield


@contextmanager
def _refusing(client: Any, host: str) -> Iterator[None]:
    """A client that was made earlier holds its own copy of the configuration. It cannot be moved, only stopped."""
    transport = import_module(f"{client.__name__}.rest").RESTClientObject
    send = transport.request

    def request(self: Any, method: str, url: str, *arguments: Any, **keywords: Any) -> Any:
        if url.startswith(f"{host.rstrip('/')}/"):
            raise RuntimeError(
                f"fakeapi stopped a request to {host}: this client was configured before the fixture began. "
                "Make it during the test, or use fake_cluster.api_client()."
            )
        return send(self, method, url, *arguments, **keywords)

    transport.request = request
    try:
        yield
    finally:
        transport.request = send


def _set_variables(values: Mapping[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def _imported(module: str) -> list[Any]:
    return [found for package in _PACKAGES if (found := sys.modules.get(f"{package}.{module}"))]


def _default_places() -> list[tuple[Any, str]]:
    """The attributes in which the clients that are imported remember a cluster."""
    places = [(module, _LOCATION) for module in _imported("config") + _imported("config.kube_config")]
    places += [
        (kind, "_default") for client in _imported("client") for kind in (client.Configuration, client.ApiClient)
    ]
    return [place for place in places if hasattr(*place)]


def _restore_defaults(before: Mapping[tuple[Any, str], Any]) -> None:
    """A client that was first imported meanwhile gets the defaults that it would have had."""
    location = os.environ.get("KUBECONFIG", "~/.kube/config")
    for holder, name in _default_places():
        setattr(holder, name, before.get((holder, name), location if name == _LOCATION else None))
