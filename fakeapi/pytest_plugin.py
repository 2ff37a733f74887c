"""The fixtures, their marker and their options. pytest loads this module in every run, so it imports nothing heavy."""

import os
import re
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

import pytest

if TYPE_CHECKING:
    from fakeapi.cluster.base import ThreadedCluster
    from fakeapi.cluster.load.manifests import Source
    from fakeapi.testing.interface import AsyncClusterInterface, ClusterInterface
    from fakeapi.testing.pool import Pool
    from fakeapi.testing.remote import RemoteCluster

Scope = Literal["function", "class", "module", "session"]

_SCOPES = ("function", "class", "module", "session")
_SETTINGS: dict[str, tuple[Literal["int", "bool", "string", "args", "linelist"], str]] = {
    "load": ("linelist", "manifests that every cluster starts with: a file or folder a line, from the root dir"),
    "profile": ("string", "the sort of cluster to resemble, such as openshift"),
    "nodes": ("int", "the number of nodes"),
    "max_objects": ("int", "the most objects of one kind"),
    "seed": ("int", "makes names and UIDs repeatable"),
    "frozen": ("bool", "cluster time moves only by clock.advance()"),
    "pace": ("string", "instant, or real for lifelike delays"),
    "openshift": ("bool", "whether OpenShift's APIs are served"),
    "controllers": ("bool", "with false, objects are only validated and stored"),
    "assume": ("args", "what to take for granted: secrets, webhooks"),
    "disable_controller": ("args", "names of controllers to leave out"),
}
_IN_USE = pytest.StashKey[tuple["ThreadedCluster | None", list[pytest.Mark]]]()
_EXPLORED = pytest.StashKey[bool]()
_POOL = pytest.StashKey["Pool"]()


class _Unrewritten:
    """pytest compiles all modules of a plugin's distribution anew, for their asserts. For ours that takes a second."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith(("fakeapi.", "fakeapi_controllers.")) else None


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    sys.meta_path.insert(0, finder := _Unrewritten())
    early_config.add_cleanup(lambda: sys.meta_path.remove(finder))


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("fakeapi").addoption(
        "--fakeapi-kubeconfig",
        metavar="PATH",
        help="run the tests on the real cluster of this kubeconfig, and skip those that need the simulator",
    )
    add = parser.getgroup("fakeapi").addoption
    add("--fakeapi-report", metavar="FOLDER", help="write an HTML page about the cluster of each test that fails")
    add("--fakeapi-replay", metavar="DISTURBANCE", help="explore only this disturbance, as a finding names it")
    for name, (kind, meaning) in _SETTINGS.items():
        known = "string" if kind == "int" and pytest.version_tuple < (8, 4) else kind
        parser.addini(f"fakeapi_{name}", f"fakeapi: {meaning}", type=known, default=None)
    parser.addini("fakeapi_scope", f"fakeapi: which tests share a cluster: {', '.join(_SCOPES)}", default="function")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "fakeapi(load=..., nodes=..., frozen=..., ...): the options of the fake cluster")
    config.addinivalue_line(
        "markers", "fakeapi_explore(operator=...): play the test again and again, with disturbances"
    )
    if (scope := config.getini("fakeapi_scope")) not in _SCOPES:
        raise pytest.UsageError(f"fakeapi_scope must be one of {', '.join(_SCOPES)}, not {scope!r}")
    if config.getoption("fakeapi_kubeconfig") is not None and not (path := _real_kubeconfig(config)).is_file():
        raise pytest.UsageError(f"--fakeapi-kubeconfig: {path} is not a file")
    _configured(config)


def pytest_sessionstart(session: pytest.Session) -> None:
    session.config.pluginmanager.register(_Interruption(session.config))


class _Interruption:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config

    def pytest_keyboard_interrupt(self) -> None:
        if (pool := self._config.stash.get(_POOL, None)) is not None:
            pool.is_interrupted = True


def _scope(fixture_name: str, config: pytest.Config) -> Scope:
    return cast(Scope, config.getini("fakeapi_scope"))


@pytest.fixture(scope=_scope)
def fake_cluster(_fakeapi_backing: "ThreadedCluster | RemoteCluster") -> Iterator["ClusterInterface"]:
    """A clean cluster, which is the default of child processes and of the Kubernetes clients during the test."""
    from fakeapi.cluster import base, blocking
    from fakeapi.testing import pool

    if isinstance(_fakeapi_backing, base.ThreadedCluster):
        with pool.borrowed(blocking.Cluster(), _fakeapi_backing) as cluster:
            yield cluster
    else:
        yield _fakeapi_backing


@pytest.fixture(scope=_scope)
def async_fake_cluster(_fakeapi_backing: "ThreadedCluster | RemoteCluster") -> Iterator["AsyncClusterInterface"]:
    """As `fake_cluster`, for `async def` tests. It is bound to no event loop, so any asyncio plugin will do."""
    from fakeapi.cluster import asynchronous, base
    from fakeapi.testing import pool

    if isinstance(_fakeapi_backing, base.ThreadedCluster):
        with pool.borrowed(asynchronous.AsyncCluster(), _fakeapi_backing) as cluster:
            yield cluster
    else:
        from fakeapi.testing.async_remote import AsyncRemoteCluster

        yield AsyncRemoteCluster(_fakeapi_backing)


@pytest.fixture(scope="session")
def _fakeapi_pool(pytestconfig: pytest.Config) -> Iterator["Pool"]:
    from fakeapi.testing.pool import Pool

    pool = pytestconfig.stash[_POOL] = Pool()
    yield pool
    pool.close()


@pytest.fixture(scope=_scope)
def _fakeapi_backing(
    request: pytest.FixtureRequest, _fakeapi_pool: "Pool"
) -> Iterator["ThreadedCluster | RemoteCluster"]:
    """The one cluster behind both fixtures."""
    from fakeapi import ApiError
    from fakeapi.cluster import options
    from fakeapi.testing.isolation import redirect

    config, marks = request.config, list(request.node.iter_markers("fakeapi"))
    is_real = config.getoption("fakeapi_kubeconfig") is not None
    # The clients' defaults come back last: until the cluster has stopped, it may run a user's reconcile function.
    with ExitStack() as last, ExitStack() as undo:
        try:
            chosen = options.checked(_keywords(config, marks))
            running = None if is_real else undo.enter_context(_fakeapi_pool.lease(chosen))
        except (TypeError, ValueError, OSError, ApiError) as error:
            problem = f"fakeapi cannot start the cluster that the marker and the ini options ask for: {error}"
            raise pytest.fail.Exception(problem, pytrace=False) from None
        config.stash[_IN_USE] = running, marks
        undo.callback(config.stash.__delitem__, _IN_USE)
        if running is None:
            yield undo.enter_context(_real_cluster(_real_kubeconfig(config), chosen.load, marks))
        else:
            last.enter_context(redirect.as_default(running.instance.access))
            yield running


def _real_kubeconfig(config: pytest.Config) -> Path:
    return config.invocation_params.dir / Path(config.getoption("fakeapi_kubeconfig")).expanduser()


@contextmanager
def _real_cluster(kubeconfig: Path, load: "Source", marks: list[pytest.Mark]) -> Iterator["RemoteCluster"]:
    from fakeapi.cluster.load import manifests
    from fakeapi.testing import remote
    from fakeapi.testing.isolation import redirect
    from fakeapi.testing.simulator_only import NeedsSimulator

    class Skip(NeedsSimulator, pytest.skip.Exception):  # type: ignore[misc, name-defined]
        """It must be a skip from the moment it is raised: pytest loses track of a fixture that raises anything else."""

    if settings := [name for mark in marks for name in mark.kwargs if name not in ("load", "profile")]:
        raise Skip(f"the marker's {settings[0]}")
    with remote.RemoteCluster(kubeconfig, Skip) as real, redirect.as_default(real._access):
        if manifests.read(load):
            real.apply(load)
        yield real


def _configured(config: pytest.Config) -> dict[str, Any]:
    found = {}
    for name, (kind, _) in _SETTINGS.items():
        try:
            if (value := config.getini(f"fakeapi_{name}")) not in (None, "", []):  # pytest 7 has no default of None
                found[name] = int(value) if kind == "int" else value
        except (TypeError, ValueError, pytest.UsageError) as error:
            raise pytest.UsageError(f"fakeapi_{name}: {error}") from None
    return found


def _keywords(config: pytest.Config, marks: list[pytest.Mark]) -> Any:
    """Manifests add up, from the ini file inwards. Of any other option, the one nearest to the test wins."""
    if any(mark.args for mark in marks):
        raise TypeError("the marker takes only keywords, as in @pytest.mark.fakeapi(load='manifests/')")
    layers = [_configured(config), *(mark.kwargs for mark in reversed(marks))]
    keywords = {name: value for layer in layers for name, value in layer.items()}
    if "state" in keywords:
        raise ValueError("a state file would carry one test's changes into the next; use load, or Cluster(state=...)")
    return keywords | {"load": [_rooted(layer["load"], config.rootpath) for layer in layers if "load" in layer]}


def _rooted(source: object, root: Path) -> object:
    from fakeapi.cluster.load import manifests

    if isinstance(source, list | tuple):
        return [_rooted(part, root) for part in source]
    if not isinstance(source, str | os.PathLike):
        return source
    path = root / os.path.expanduser(source)
    return source if manifests.needs_no_file(source) and not os.path.exists(path) else path


def _cluster_of(item: pytest.Item) -> tuple["ThreadedCluster | None", list[pytest.Mark]] | None:
    """A shared cluster is also there during the tests that do not ask for it."""
    asks = "_fakeapi_backing" in getattr(item, "fixturenames", ()) or item.config.getini("fakeapi_scope") == "function"
    return item.config.stash.get(_IN_USE, None) if asks else None


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    if (in_use := _cluster_of(item)) and list(item.iter_markers("fakeapi")) != in_use[1]:
        scope = item.config.getini("fakeapi_scope")
        pytest.fail(f"with fakeapi_scope = {scope}, a fakeapi marker must apply to the whole {scope}", pytrace=False)


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    if (mark := pyfuncitem.get_closest_marker("fakeapi_explore")) is None:
        return None
    from fakeapi.testing.exploring import explore

    result = explore(pyfuncitem, mark, keeps_pages=pyfuncitem.config.getoption("fakeapi_report") is not None)
    if result.problem or result.findings:
        pyfuncitem.stash[_EXPLORED] = True
        _write_page(pyfuncitem, result.html)
        pytest.fail(result.text(), pytrace=False)
    pyfuncitem.add_report_section("call", "fakeapi", result.text())
    return True


def _write_page(item: pytest.Item, page: Callable[[], str]) -> None:
    if (folder := item.config.getoption("fakeapi_report")) is not None:
        path = item.config.invocation_params.dir / folder / (re.sub(r"[^\w.-]+", "-", item.nodeid)[-200:] + ".html")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page(), "utf-8", "replace")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if _EXPLORED in item.stash:  # the cluster is as its last run left it, which tells nothing
        return report
    if report.failed and report.when != "teardown" and (in_use := _cluster_of(item)) and in_use[0]:
        instance, thread = in_use[0]
        try:
            text = thread.wait(instance.report())
            _write_page(item, lambda: thread.wait(instance.page(item.nodeid, report.longreprtext)))
        except Exception as error:  # it must not hide the test's own failure
            text = f"the cluster could not be described: {error!r}"
        if text and hasattr(report.longrepr, "addsection"):
            cast(Any, report.longrepr).addsection("fakeapi", text)
        elif text:
            report.sections.append(("fakeapi", text))
    return report
