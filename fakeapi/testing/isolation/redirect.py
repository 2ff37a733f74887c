"""Points the clients of Kubernetes at a cluster, and keeps them from any other. None of them is a dependency."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from fakeapi.cluster.access import HELD, Access, configured, variables_of
from fakeapi.meta.objects import Obj

from . import import_hook

_DEFAULT_NAMESPACE = re.compile(r"/namespaces/default(?=[/?]|$)")


@contextmanager
def as_default(access: Access) -> Iterator[None]:
    """Makes it the cluster that this process and its children reach when they name none.

    The Python clients are also stopped from reaching any server but the clusters that this process holds.
    """
    redirect, variables = _Redirect(access, os.environ.get("KUBECONFIG", "~/.kube/config")), variables_of(access)
    with ExitStack() as undo:
        undo.callback(_set_variables, {name: os.environ.get(name) for name in variables})
        _set_variables(variables)
        with import_hook.for_each([*_CLIENTS, *_PACKAGES], partial(_patch, redirect, undo)):
            yield


def keep_in_namespace(api_client: Any, access: Access) -> None:
    """Makes a `kubernetes.client.ApiClient` use the test's namespace wherever it is told to use `default`."""
    api_client.rest_client.request = _checking_url(_Redirect(access, ""), api_client.rest_client.request, position=1)


def in_namespace(obj: Obj, namespace: str) -> Obj:
    """The object, with `namespace` where it names `default` as its own namespace or a subject's."""

    def moved(part: Any) -> Any:
        is_default = isinstance(part, dict) and part.get("namespace") == "default"
        return part | {"namespace": namespace} if is_default else part

    if isinstance(obj.get("subjects"), list):
        obj = obj | {"subjects": [moved(subject) for subject in obj["subjects"]]}
    return obj | {"metadata": moved(obj["metadata"])} if "metadata" in obj else obj


def _set_variables(values: Mapping[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


@dataclass(frozen=True)
class _Redirect:
    access: Access
    users_kubeconfig: str

    def check(self, url: str) -> None:
        """A client holds its own copy of a configuration. It cannot be moved, only stopped."""
        if (server := _server(url)) == _server(self.access.url):
            return
        if not any(_server(other.url) == server and other.kubeconfig != self.users_kubeconfig for other in HELD):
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


def _without_proxy(redirect: _Redirect, initialize: Any) -> Any:
    """Some releases take a proxy from the environment, and overlook NO_PROXY."""

    def direct(self: Any, configuration: Any, *arguments: Any, **keywords: Any) -> None:
        if redirect.access.token and _server(configuration.host) == _server(redirect.access.url):
            configuration.proxy = None
        initialize(self, configuration, *arguments, **keywords)

    return direct


def _location(redirect: _Redirect, _: Any) -> str:
    return redirect.access.kubeconfig


def _default_configuration(redirect: _Redirect, _: Any, package: str) -> Any:
    return configured(import_module(f"{package}.client.configuration").Configuration(), redirect.access, package)


def _in_cluster(redirect: _Redirect, _: Any, package: str) -> Any:
    def load_and_set(self: Any, client_configuration: Any = None) -> None:
        kind = import_module(f"{package}.client").Configuration
        configuration = configured(client_configuration or kind(), redirect.access, package)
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
        f"{package}.client.rest": {
            "RESTClientObject.__init__": _without_proxy,
            "RESTClientObject.request": partial(_checking_url, position=2),
        },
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
    "pykube.config": {"KubeConfig.from_service_account": _service_account},
    "lightkube.core.generic_client": {
        "DEFAULT_KUBECONFIG": _location,
        "GenericClient.prepare_request": partial(_checking_self, server=lambda client: client.config.cluster.server),
    },
}


_OPTIONAL = {"KUBE_CONFIG_DEFAULT_LOCATION": ".config", "ApiClient._default": ".client.api_client"}
"""Only some releases have these, in the modules whose names end so. Each merely repeats a value that is replaced."""
_PACKAGES = {name.partition(".")[0] for name in _CLIENTS}


def _changed(missing: str) -> RuntimeError:
    package = missing.partition(".")[0]
    return RuntimeError(
        f"fakeapi cannot keep this release of {package} away from your real cluster, because it has no {missing}. "
        f"Install another release of {package}, or a newer fakeapi."
    )


def _check_modules(package: str, module: ModuleType) -> None:
    """A module that has been renamed is never imported, so `_patch` would not notice its absence."""
    for name in _CLIENTS:
        # Only some releases of kubernetes have the package aio.
        if name.startswith(f"{package}.") and not name.startswith("kubernetes.aio"):
            path = os.path.join(module.__path__[0], *name.split(".")[1:])
            if not os.path.exists(f"{path}.py") and not os.path.isdir(path):
                raise _changed(name)


def _patch(redirect: _Redirect, undo: ExitStack, module_name: str, module: ModuleType) -> None:
    if module_name in _PACKAGES:
        _check_modules(module_name, module)
    for path, replace in _CLIENTS.get(module_name, {}).items():
        *owners, name = path.split(".")
        holder: Any = module
        for owner in owners:
            holder = getattr(holder, owner, None)
        if name not in getattr(holder, "__dict__", ()):
            if path in _OPTIONAL and module_name.endswith(_OPTIONAL[path]):
                continue
            raise _changed(f"{module_name}.{path}")
        present = vars(holder)[name]
        # A module that is first imported now has read our KUBECONFIG. It is left with what it would have read.
        is_ours = replace is _location and present == redirect.access.kubeconfig
        undo.callback(setattr, holder, name, redirect.users_kubeconfig if is_ours else present)
        setattr(holder, name, replace(redirect, present))
