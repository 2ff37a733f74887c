"""A paged list and then a watch rebuild the store exactly, whatever is written in between and however watches end."""

import http.client
import random
from collections import Counter
from itertools import islice
from urllib.parse import urlencode

import orjson
import pytest

from conformance.harness.manifests import config_map, with_metadata
from fakeapi import Cluster
from fakeapi.store import indexer
from tests.fuzz.steady.tools import MAPS, SEEDS, connect, name_of, server_of, version_of

SELECTORS = {
    "labelSelector=color": lambda name, color: True,
    "labelSelector=color%3Dred": lambda name, color: color == "red",
    "labelSelector=color+in+(red,blue)&fieldSelector=metadata.name!%3Dm1": (
        lambda name, color: color != "green" and name != "m1"
    ),
    "fieldSelector=metadata.name%3Dm2": lambda name, color: name == "m2",
}


class World:
    """Writes at random, and knows from the replies alone what the store must hold."""

    def __init__(self, http, chance):
        self.http, self.chance, self.objects = http, chance, {}

    def stir(self, most=4):
        for _ in range(self.chance.randint(0, most)):
            name, color = f"m{self.chance.randrange(8)}", self.chance.choice(("red", "red", "blue", "green"))
            obj = with_metadata(config_map(name, value=str(self.chance.randrange(3))), labels={"color": color})
            if name not in self.objects:
                self.objects[name] = self.http.call("POST", MAPS, obj)
            elif self.chance.random() < 0.25:
                self.http.call("DELETE", f"{MAPS}/{name}")
                del self.objects[name]
            else:
                self.objects[name] = self.http.call("PUT", f"{MAPS}/{name}", obj)

    def selected(self, selector):
        takes = SELECTORS[selector]
        return essence(obj for name, obj in self.objects.items() if takes(name, obj["metadata"]["labels"]["color"]))


def essence(objects):
    """The items of a list have no `kind`."""
    return {name_of(obj): (obj["metadata"], obj["data"]) for obj in objects}


class Informer:
    def __init__(self, cluster, world, selector, tamper):
        self.cluster, self.world, self.chance = cluster, world, world.chance
        self.server, self.selector, self.tamper = server_of(cluster), selector, tamper
        self.cache, self.version, self.met = {}, None, Counter()

    def page(self, **query):
        while True:
            try:
                reply = self.world.http.send("GET", f"{MAPS}?{self.selector}&{urlencode(query)}")
            except (ConnectionError, http.client.HTTPException):
                continue
            if reply.code != 503:
                return reply

    def list(self):
        expected, items, versions, token = self.world.selected(self.selector), [], set(), ""
        while token is not None:
            reply = self.page(limit=self.chance.randint(1, 3), **{"continue": token})
            if reply.code == 410:
                assert token
                return
            items += reply.body["items"]
            versions.add(version_of(reply.body))
            token = reply.body["metadata"].get("continue") or None
            self.world.stir()
        assert [name_of(obj) for obj in items] == sorted(expected)
        assert essence(items) == expected, "the pages are not one snapshot"
        self.cache, [self.version] = essence(items), versions
        self.met["list"] += 1

    def watch(self):
        ending = self.chance.choice(("Close", "Close", "Expire", "hang up"))
        self.world.stir(self.chance.choice((4, 4, 20)))
        query = f"{self.selector}&watch=1&allowWatchBookmarks=true&resourceVersion={self.version}"
        with connect(self.server) as connection:
            lines = connection.open("GET", f"{MAPS}?{query}")
            self.world.stir(6)
            fault = self.cluster.fault(watch="Expire" if ending == "Expire" else "Close")
            events = self.tamper([*map(orjson.loads, islice(lines, 2 if ending == "hang up" else None))])
        fault.remove()
        for event in events:
            self.take(event["type"], event["object"])
        if self.version is not None and ending != "hang up":
            assert self.cache == self.world.selected(self.selector), "the cache differs"
            self.met["compared"] += 1

    def take(self, kind, obj):
        self.met[kind] += 1
        if kind == "ERROR":
            assert obj["code"] == 410
            self.version = None
            return
        assert version_of(obj) >= self.version + (kind != "BOOKMARK"), "versions do not rise"
        self.version = version_of(obj)
        if kind != "BOOKMARK":
            assert (name_of(obj) in self.cache) == (kind != "ADDED"), "the cache differs"
            self.cache |= essence([obj])
        if kind == "DELETED":
            del self.cache[name_of(obj)]


def follow(seed, steps, tamper=list):
    with Cluster(frozen=True, seed=seed) as cluster, connect(server_of(cluster)) as connection:
        for effect in ({"status": 503}, {"disconnect": "Before"}, {"disconnect": "After"}):
            cluster.fault(verbs="list", probability=0.1, **effect)
        world = World(connection, random.Random(seed))
        informers = [Informer(cluster, world, selector, tamper) for selector in SELECTORS]
        for informer in informers:
            for _ in range(steps):
                informer.list() if informer.version is None else informer.watch()
    return sum((informer.met for informer in informers), Counter())


@pytest.mark.parametrize("seed", SEEDS)
def test_an_informer_rebuilds_the_store(seed, monkeypatch):
    monkeypatch.setattr(indexer, "HISTORY", 12)
    met = follow(seed, steps=14)
    assert set(met) >= {"list", "compared", "ADDED", "MODIFIED", "DELETED", "ERROR"}


@pytest.mark.parametrize(
    ("tamper", "problem"),
    [(lambda events: events[-1:], "the cache differs"), (lambda events: events[:1] + events, "versions do not rise")],
    ids=["dropped", "repeated"],
)
def test_each_check_can_fail(tamper, problem):
    with pytest.raises(AssertionError, match=problem):
        follow(1, steps=14, tamper=tamper)
