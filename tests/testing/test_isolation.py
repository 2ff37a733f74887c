"""A user's tests run in a process of their own, where a second cluster, the decoy, plays their real one."""

import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from kubernetes import client, config

from fakeapi import Cluster
from fakeapi.cluster import blocking
from fakeapi.testing.isolation import redirect

EVERY_ROUTE = """
import asyncio, importlib, inspect, os, subprocess, sys

import pytest

from fakeapi import Cluster

PACKAGES = ["kubernetes", "kubernetes.aio", "kubernetes_asyncio"]
LOADERS = ["load_kube_config", "load_config", "load_incluster_config", "new_client_from_config"]
BY_NAME = {}
VARIABLES = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
FINDERS = [finder for finder in sys.meta_path if type(finder).__module__.startswith("fakeapi.")]
USERS_OWN = os.environ.get("KUBECONFIG", "~/.kube/config")
STOPPED = "fakeapi stopped a request"


async def done(result):
    return await result if inspect.isawaitable(result) else result


async def reaches(cluster, package, api_client=None):
    api = importlib.import_module(f"{package}.client").VersionApi(api_client)
    before = len(cluster.requests)
    try:
        await done(api.get_code())
        return len(cluster.requests) == before + 1
    finally:
        await done(api.api_client.close())


def mark(cluster, name):
    cluster.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})


@pytest.mark.parametrize("name", ["first", "second"])
def test_libraries(fake_cluster, name):
    mark(fake_cluster, name)

    async def through(package, loader):
        load = BY_NAME.get((package, loader)) or getattr(importlib.import_module(f"{package}.config"), loader)
        assert await reaches(fake_cluster, package)
        importlib.import_module(f"{package}.client").Configuration.set_default(None)
        made = await done(load())
        assert await reaches(fake_cluster, package, made if loader.startswith("new") else None)

    for package in PACKAGES:
        for loader in LOADERS:
            asyncio.run(through(package, loader))

    import kr8s, lightkube
    from lightkube.resources.core_v1 import Namespace

    BY_NAME[name] = kr8s.api()  # kr8s hands out a client again while it is referenced
    assert name in [each.name for each in kr8s.get("namespaces")]
    for made in (
        lightkube.Client(),
        lightkube.Client(trust_env=False),
        lightkube.Client(lightkube.KubeConfig.from_service_account()),
    ):
        assert made.get(Namespace, name)
    with pytest.raises(RuntimeError, match=STOPPED):
        lightkube.Client(lightkube.KubeConfig.from_file(USERS_OWN)).get(Namespace, "default")

    async def by_path(package):
        made = await done(importlib.import_module(f"{package}.config").new_client_from_config(USERS_OWN))
        await reaches(fake_cluster, package, made)

    for package in PACKAGES:
        with pytest.raises(RuntimeError, match=STOPPED):
            asyncio.run(by_path(package))


def test_programs(fake_cluster):
    mark(fake_cluster, "here")
    script = "import lightkube; print(lightkube.KubeConfig.from_env().get().cluster.server)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == fake_cluster.url
    for program in ("kubectl", "oc"):
        subprocess.run([program, "get", "namespace", "here"], check=True)
    subprocess.run(["helm", "create", "chart"], check=True)
    subprocess.run(["helm", "install", "web", "./chart"], check=True)
    assert fake_cluster.get("deployment/web-chart")
    assert not subprocess.check_output(["helm", "env", "HELM_CACHE_HOME"], text=True).startswith(os.environ["HOME"])


def test_another_cluster_of_the_test(fake_cluster):
    from kubernetes import config

    with Cluster() as other:
        for made in (other.api_client(), config.new_client_from_config(str(other.kubeconfig))):
            assert asyncio.run(reaches(other, "kubernetes", made))


def test_everything_is_put_back():
    import kr8s, lightkube

    assert {name: value for name, value in os.environ.items() if "PYTEST" not in name} == VARIABLES
    assert [finder for finder in sys.meta_path if type(finder).__module__.startswith("fakeapi.")] == FINDERS
    assert kr8s.Api._construct_url.__module__ == "kr8s._api"
    assert lightkube.KubeConfig.from_env().get().cluster.server == os.environ["DECOY"]
    for package in PACKAGES:
        config, client = (importlib.import_module(f"{package}.{part}") for part in ("config", "client"))
        for module in (config, config.kube_config):
            assert os.path.expanduser(module.KUBE_CONFIG_DEFAULT_LOCATION) == os.path.expanduser(USERS_OWN)
        host = client.Configuration.get_default_copy().host
        assert host == (os.environ["DECOY"] if EARLY else client.Configuration().host)
        assert client.rest.RESTClientObject.request.__module__ == f"{package}.client.rest"
"""

EARLY = """
import kr8s, lightkube
from kubernetes import client, config, stream
from lightkube.resources.core_v1 import Namespace

EARLY = True
for package in PACKAGES:
    module = importlib.import_module(f"{package}.config")
    BY_NAME |= {(package, loader): getattr(module, loader) for loader in LOADERS}
    asyncio.run(done(module.load_kube_config()))
with pytest.MonkeyPatch.context() as patch:
    patch.setattr(kr8s.asyncio.Api, "_check_version", lambda self: done(None))  # it would ask the decoy
    KR8S = kr8s.api()
LIGHTKUBE = lightkube.Client()
OFFICIAL = [client.CoreV1Api(), client.CoreV1Api(config.new_client_from_config())]


def test_earlier_clients_are_stopped(fake_cluster):
    for call in (
        *(api.list_namespace for api in OFFICIAL),
        lambda: stream.stream(OFFICIAL[1].connect_get_namespaced_pod_exec, "web", "default", command=["ls"]),
        KR8S.version,
        lambda: LIGHTKUBE.get(Namespace, "default"),
    ):
        with pytest.raises(RuntimeError, match=STOPPED):
            call()
"""


@pytest.mark.parametrize(("imported", "named_by"), [("early", "KUBECONFIG"), ("late", "home")])
def test_the_users_cluster_sees_nothing(pytester, monkeypatch, tmp_path, imported, named_by):
    home = tmp_path / "home"
    (home / ".kube").mkdir(parents=True)
    with Cluster() as decoy:
        shutil.copy(decoy.kubeconfig, home / ".kube/config")
        for name in [name for name in os.environ if name.startswith(("KUBE", "HELM_", "XDG_"))]:
            monkeypatch.delenv(name)
        variables = {"HOME": home, "DECOY": decoy.url, "HELM_KUBEAPISERVER": decoy.url}
        variables |= {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": urlsplit(decoy.url).port}
        for name, value in (variables | ({"KUBECONFIG": decoy.kubeconfig} if named_by == "KUBECONFIG" else {})).items():
            monkeypatch.setenv(name, str(value))
        pytester.makepyfile(EVERY_ROUTE + (EARLY if imported == "early" else "EARLY = False"))
        result = pytester.runpytest_subprocess("-p", "no:hypothesispytest")
        result.assert_outcomes(passed=6 if imported == "early" else 5)
        assert [path.relative_to(home) for path in home.rglob("*") if path.is_file()] == [Path(".kube/config")]
        assert list(decoy.requests) == []
        decoy.kubectl("get", "--raw", "/version")
        assert decoy.requests


def test_a_stopped_client_works_again_afterwards(monkeypatch):
    with Cluster() as decoy, Cluster() as fake:
        monkeypatch.setenv("KUBECONFIG", str(decoy.kubeconfig))
        api = client.CoreV1Api(config.new_client_from_config(str(decoy.kubeconfig)))
        with redirect.as_default(blocking.access_to(fake)), pytest.raises(RuntimeError, match="before the fixture"):
            api.list_namespace()
        assert api.list_namespace().items


def test_a_client_that_has_changed_is_an_error(monkeypatch, tmp_path):
    with Cluster() as fake:
        before = dict(os.environ)
        with monkeypatch.context() as patch:
            patch.delattr(client.rest.RESTClientObject, "request")
            with pytest.raises(RuntimeError, match=r"no kubernetes.client.rest.RESTClientObject.request"):
                redirect.as_default(blocking.access_to(fake)).__enter__()
        with monkeypatch.context() as patch:
            patch.setattr("kubernetes.__path__", [str(tmp_path)])
            with pytest.raises(RuntimeError, match=r"it has no kubernetes.config"):
                redirect.as_default(blocking.access_to(fake)).__enter__()
        assert dict(os.environ) == before
