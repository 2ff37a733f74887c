"""Every function that an expression may call in Kubernetes 1.34. Upstream: k8s.io/apiserver/pkg/cel/environment.

CEL's list extensions, such as `sort` and `flatten`, are not among them: a server takes in new expressions only what the
release before it knew too, so those come with 1.35.
"""

from ..functions import Overload
from . import authorizer, formatting, lists, named_formats, network, quantities, semver, standard, strings, times

FUNCTIONS: dict[str, list[Overload]] = {}
for _module in (standard, times, strings, formatting, lists, quantities, semver, network, named_formats, authorizer):
    for _overload in _module.OVERLOADS:
        FUNCTIONS.setdefault(_overload.name, []).append(_overload)
