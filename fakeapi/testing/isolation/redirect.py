"""Points the clients of Kubernetes at a cluster, and keeps them from any other. None of them is a dependency."""

import inspect
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit
from weakref import WeakSet

from fakeapi.cluster.thread import LoopThread
from fakeapi.meta.objects import Obj

from . import import_hook

# Each of these leads some client to another cluster or identity, whatever KUBECONFIG says. A pod has the first two.
_OTHER_CLUSTER = (
    *(f"KUBERNETES_{name}" for name in ("SERVICE_HOST", "SERVICE_PORT", "MASTER")),
    *(f"HELM_KUBE{name}" for name in ("APISERVER", "CONTEXT", "TOKEN", "CAFILE", "ASUSER", "ASGROUPS")),
    "HELM_KUBETLS_SERVER_NAME",
    "HELM_NAMESPACE",
)
_DEFAULT_NAMESPACE = re.compile(r"/namespaces/default(?=[/?]|$)")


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
        _OURS.add(self)


# The clusters that this process holds. It keeps none of them alive.
_OURS: WeakSet[Access] = WeakSet()


def environment(access: Access) -> dict[str, str]:
    """This process's variables, changed so that kubectl and the like reach the cluster and no other."""
    return {name: value for name, value in {**os.environ, **_variables(access)}.items() if value is not None}


def api_client(access: Access) -> Any:
    try:
        client = import_module("kubernetes.client")
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("api_client() needs the kubernetes package: pip install kubernetes") from error
    made = client.ApiClient(_configured(client.Configuration(), access))
    if access.namespace != "default":
        made.rest_client.request = _checking_url(_Redirect(access, ""), made.rest_client.request, position=1)
    return made


@contextmanager
def as_default(access: Access) -> Iterator[None]:
    """Makes it the cluster that this process and its children reach when they name none.

    The Python clients are also stopped from reaching any server but the clusters that this process holds.
    """
    redirect, variables = _Redirect(access, os.environ.get("KUBECONFIG", "~/.kube/config")), _variables(access)
    with ExitStack() as undo:
        undo.callback(_set_variables, {name: os.environ.get(name) for name in variables})
        _set_variables(variables)
        with import_hook.for_each(_CLIENTS, partial(_patch, redirect, undo)):
            yield


def in_namespace(obj: Obj, namespace: str) -> Obj:
    """The object, with `namespace` where it names `default` as its own namespace or a subject's."""

    def moved(part: Any) -> Any:
        is_default = isinstance(part, dict) and part.get("namespace") == "default"
        return part | {"namespace": namespace} if is_default else part

    if isinstance(obj.get("subjects"), list):
        obj = obj | {"subjects": [moved(subject) for subject in obj["subjects"]]}
    return obj | {"metadata": moved(obj["metadata"])} if "metadata" in obj else obj


def _variables(access: Access) -> dict[str, str | None]:
    caches = {"KUBECACHEDIR": access.cache, "HELM_CACHE_HOME": os.path.join(access.cache, "helm")}
    return {**dict.fromkeys(_OTHER_CLUSTER), **caches, "KUBECONFIG": access.kubeconfig}


def _set_variables(values: Mapping[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def _configured(configuration: Any, access: Access, package: str = "kubernetes") -> Any:
    if access.token:
        configuration.host, configuration.ssl_ca_cert, configuration.proxy = access.url, access.ca_file, None
        # Releases of the clients differ in the name under which they look for the token.
        configuration.api_key = dict.fromkeys(("authorization", "BearerToken"), f"Bearer {access.token}")
    else:
        load = import_module(f"{package}.config").load_kube_config
        if inspect.iscoroutine(loading := load(access.kubeconfig, client_configuration=configuration)):
            with closing(LoopThread()) as thread:
                thread.wait(loading)
    return configuration


@dataclass(frozen=True)
class _Redirect:
    access: Access
    users_kubeconfig: str

    def check(self, url: str) -> None:
        """A client holds its own copy of a configuration. It cannot be moved, only stopped."""
        if (server := _server(url)) == _server(self.access.url):
            return
        if not any(_server(other.url) == server and other.kubeconfig != self.users_kubeconfig for other in _OURS):
            raise RuntimeError(
                f"fakeapi stopped a request to {server}, which is not a cluster of this test: the client was "
                "configured before the fixture began, or from another kubeconfig. "
                "Make it during the test with the default configuration, or use fake_cluster.api_client()."
            )


def _server(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2].replace("localhost:", "127.0.0.1:")


def _checking_url(redirect: _Redirect, send: Any, position: int) -> Any:
    def checked(*positional: Any, **keywords: Any) -> Any:
        arguments, access = list(positional), redirect.access
        holder: Any = keywords if "url" in keywords else arguments
        place = "url" if holder is keywords else position
        redirect.check(url := holder[place])
        if access.namespace != "default" and _server(url) == _server(access.url):
            holder[place] = _DEFAULT_NAMESPACE.sub(f"/namespaces/{access.namespace}", url, count=1)
            if isinstance(keywords.get("body"), dict):
                keywords["body"] = in_namespace(keywords["body"], access.namespace)
        return send(*arguments, **keywords)

    return checked


def _checking_self(redirect: _Redirect, send: Any, server: Callable[[Any], str]) -> Any:
    def checked(self: Any, *arguments: Any, **keywords: Any) -> Any:
        redirect.check(server(self))
        return send(self, *arguments, **keywords)

    return checked


def _location(redirect: _Redirect, _: Any) -> str:
    return redirect.access.kubeconfig


def _default_configuration(redirect: _Redirect, _: Any, package: str) -> Any:
    return _configured(import_module(f"{package}.client.configuration").Configuration(), redirect.access, package)


def _in_cluster(redirect: _Redirect, _: Any, package: str) -> Any:
    def load_and_set(self: Any, client_configuration: Any = None) -> None:
        kind = import_module(f"{package}.client").Configuration
        configuration = _configured(client_configuration or kind(), redirect.access, package)
        if client_configuration is None:
            kind.set_default(configuration)

    return load_and_set


def _service_account(redirect: _Redirect, _: Any) -> Any:
    return classmethod(lambda kind, *_, **__: kind.from_file(redirect.access.kubeconfig))


_Replacements = dict[str, dict[str, Callable[[_Redirect, Any], Any]]]


def _generated(package: str) -> _Replacements:
    """The official client and its two asyncio twins. They read KUBECONFIG once, and keep what was loaded last."""
    return {
        f"{package}.config": {"KUBE_CONFIG_DEFAULT_LOCATION": _location},
        f"{package}.config.kube_config": {"KUBE_CONFIG_DEFAULT_LOCATION": _location},
        f"{package}.config.incluster_config": {
            "InClusterConfigLoader.load_and_set": partial(_in_cluster, package=package)
        },
        f"{package}.client.api_client": {"ApiClient._default": lambda *_: None},
        f"{package}.client.rest": {"RESTClientObject.request": partial(_checking_url, position=2)},
        f"{package}.stream.ws_client": {"get_websocket_url": partial(_checking_url, position=0)},
        package: {"client.Configuration._default": partial(_default_configuration, package=package)},
    }


# Module, attribute, and what makes the attribute's replacement from its present value.
_CLIENTS: _Replacements = {
    **_generated("kubernetes"),
    **_generated("kubernetes.aio"),
    **_generated("kubernetes_asyncio"),
    "kr8s._api": {
        "Api._instances": lambda *_: {},
        "Api._construct_url": partial(_checking_self, server=lambda api: api.auth.server),
    },
    "lightkube.config.kubeconfig": {"KubeConfig.from_service_account": _service_account},
    "lightkube.core.generic_client": {
        "DEFAULT_KUBECONFIG": _location,
        "GenericClient.prepare_request": partial(_checking_self, server=lambda client: client.config.cluster.server),
    },
}


def _patch(redirect: _Redirect, undo: ExitStack, module_name: str, module: ModuleType) -> None:
    for path, replace in _CLIENTS[module_name].items():
        *owners, name = path.split(".")
        holder: Any = module
        for owner in owners:
            holder = getattr(holder, owner, None)
        if name not in getattr(holder, "__dict__", ()):
            continue  # releases differ in what they have
        present = vars(holder)[name]
        # A module that is first imported now has read our KUBECONFIG. It is left with what it would have read.
        is_ours = replace is _location and present == redirect.access.kubeconfig
        undo.callback(setattr, holder, name, redirect.users_kubeconfig if is_ours else present)
        setattr(holder, name, replace(redirect, present))
