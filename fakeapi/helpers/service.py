"""Tells the Service `kubernetes`, which every cluster has, from those that give controllers work."""

from collections.abc import Collection, Hashable

from fakeapi.meta.objects import Obj, key_of


def by_users(obj: Obj) -> Collection[Hashable]:
    """An index of Services and their endpoints: under True, unless it is the API server's own and untouched."""
    managers = [entry.get("manager") for entry in obj["metadata"].get("managedFields", ())]
    return () if key_of(obj) == ("default", "kubernetes") and managers == ["kube-apiserver"] else (True,)
