"""A webhook's `matchConditions`."""

from fakeapi.meta.objects import Obj
from fakeapi.registry.call import Call


def hold(call: Call, webhook: Obj, request: Obj) -> bool:
    return True
