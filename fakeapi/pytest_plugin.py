"""The `fake_cluster` fixture. pytest loads this module in every run, so it imports nothing heavy."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from fakeapi import Cluster


@pytest.fixture
def fake_cluster() -> Iterator["Cluster"]:
    """A new cluster, which is the default of child processes and of the `kubernetes` client during the test."""
    from fakeapi.cluster import blocking, clients

    with blocking.Cluster() as cluster, clients.as_default(blocking.access_to(cluster)):
        yield cluster
