"""Makes the in-cluster configuration of Python's Kubernetes clients load KUBECONFIG, in a child process.

Those clients read a pod's token from a fixed path, at which only root could put a file. Python imports this module at
its start. That may be any Python 3, with or without fakeapi, so the module imports next to nothing.
"""

import os
import sys
from importlib import import_module
from importlib.machinery import PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _redirect_loader(module: "Any") -> None:
    def load_and_set(self: object, client_configuration: object = None) -> None:
        load = import_module(module.__package__).load_kube_config
        if loading := load(os.environ["KUBECONFIG"], client_configuration=client_configuration):
            import asyncio
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor() as thread:  # the caller's own event loop may be running
                thread.submit(asyncio.run, loading).result()

    module.InClusterConfigLoader.load_and_set = load_and_set


def _redirect_kube_config(module: "Any") -> None:
    module.KubeConfig.from_service_account = classmethod(
        lambda kind, *_, **__: kind.from_file(os.environ["KUBECONFIG"])
    )


_PATCHES = {
    "kubernetes.config.incluster_config": _redirect_loader,
    "kubernetes.aio.config.incluster_config": _redirect_loader,
    "kubernetes_asyncio.config.incluster_config": _redirect_loader,
    "lightkube.config.kubeconfig": _redirect_kube_config,
    "pykube.config": _redirect_kube_config,
}


class _Finder:
    def find_spec(self, name: str, path: "Any", target: object = None) -> "Any":
        # A parent that sets the variable of a pod has made its own arrangements.
        if name not in _PATCHES or "KUBECONFIG" not in os.environ or "KUBERNETES_SERVICE_HOST" in os.environ:
            return None
        spec: Any = PathFinder.find_spec(name, path)
        if spec is not None:
            execute = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (execute(module), _PATCHES[name](module))
        return spec


def _install() -> None:
    """Also runs the `sitecustomize` that this one hides, if there is one."""
    sys.meta_path.insert(0, _Finder())
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    if PathFinder.find_spec(__name__) is not None:
        del sys.modules[__name__]
        import_module(__name__)


if __name__ == "sitecustomize":
    _install()
