"""For all tests: the real clients are on PATH, and stored objects are frozen, so that a stray write is an error."""

import os
import sys
from contextlib import closing

import pytest

from conformance import tools
from conformance.client import Connection, Server
from fakeapi.registry import decoding, fieldmanager
from fakeapi.rest.draft import Canonical, Repeated
from fakeapi.store.store import Store


def _refuse(self, *args, **kwargs):
    raise TypeError("a stored object must never change")


class FrozenDict(dict):
    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse


class FrozenList(list):
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse


def freeze(value):
    if type(value) is dict:
        return FrozenDict({name: freeze(part) for name, part in value.items()})
    return FrozenList(map(freeze, value)) if type(value) is list else value


@pytest.fixture(scope="session", autouse=True)
def frozen_store():
    apply = Store._apply

    def freezing(store, table, change):
        if change.new is not None:
            change.new.obj = freeze(change.new.obj)
        apply(store, table, change)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Store, "_apply", freezing)
        yield


@pytest.fixture(scope="session", autouse=True)
def checked_short_cuts():
    """A body that takes a short cut must decode as a plain one does, and own the same fields."""
    from_body = decoding.from_body

    def checking(call, raw, old=None, *more):
        if type(raw) in (Canonical, Repeated):
            short, long = (from_body(call, each, old) for each in (raw, dict(raw)))
            for draft in (short, long):
                fieldmanager.record_update(call, draft, old)
                for entry in draft["metadata"].pop("managedFields", ()):
                    draft.setdefault("owners", {})[entry["manager"], entry.get("subresource")] = entry["fieldsV1"]
            assert short == long
        return from_body(call, raw, old, *more)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "from_body", checking)
        yield


@pytest.fixture(scope="session", autouse=True)
def real_clients():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(tools.BIN), prepend=os.pathsep)
        yield


@pytest.fixture
def modules_to_keep():
    yield (modules := {})
    sys.modules.update(modules)


@pytest.fixture
def pytester(modules_to_keep, pytester):
    """It would unload what the test imported, and later tests would meet two copies of those classes."""
    yield pytester
    modules_to_keep.update(sys.modules)


@pytest.fixture
def http(fake_cluster):
    """A connection to the test's cluster that sends exactly what it is told to."""
    with closing(Connection(Server.from_kubeconfig(fake_cluster.kubeconfig))) as connection:
        yield connection
