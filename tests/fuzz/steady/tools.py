"""What these tests share. STEADY_ROUNDS=50 tries that many seeds, from STEADY_SEED on."""

import asyncio
import os
from contextlib import closing

from conformance.client import Connection, Server

_FIRST = int(os.environ.get("STEADY_SEED", "1"))
SEEDS = range(_FIRST, _FIRST + int(os.environ.get("STEADY_ROUNDS", "1")))
MAPS = "/api/v1/namespaces/default/configmaps"


def server_of(cluster):
    return Server.from_kubeconfig(cluster.kubeconfig)


def connect(server):
    return closing(Connection(server, timeout=60))


def name_of(obj):
    return obj["metadata"]["name"]


def version_of(obj):
    return int(obj["metadata"]["resourceVersion"])


def inside(cluster, look):
    """What `look(instance, loop)` sees on the cluster's own thread, for what no client can observe."""

    async def work(instance):
        return look(instance, asyncio.get_running_loop())

    return cluster._call(work)
