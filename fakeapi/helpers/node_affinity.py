"""Whether a pod's spec lets it onto a node. The scheduler asks, and so do the controllers that foresee its answer.

Upstream: k8s.io/component-helpers/scheduling/corev1/nodeaffinity.
"""

from fakeapi.meta import selectors
from fakeapi.meta.objects import Obj, dig, labels_of, name_of


def covers(toleration: Obj, taint: Obj) -> bool:
    return bool(
        toleration.get("effect", taint["effect"]) == taint["effect"]
        and toleration.get("key", taint["key"]) == taint["key"]
        and (toleration.get("operator") == "Exists" or toleration.get("value") == taint.get("value"))
    )


def tolerates(spec: Obj, taint: Obj) -> bool:
    return any(covers(toleration, taint) for toleration in spec.get("tolerations", ()))


def required_node_terms(spec: Obj) -> list[Obj]:
    required = dig(spec.get("affinity"), "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
    return [] if required is None else required["nodeSelectorTerms"] or []


def term_matches(term: Obj, node: Obj) -> bool:
    """A term of a node selector. An empty one matches no node."""
    return (
        bool(term)
        and selectors.of_expressions(term.get("matchExpressions", [])).matches(labels_of(node))
        and selectors.of_expressions(term.get("matchFields", [])).matches({"metadata.name": name_of(node)})
    )


def matches_node(spec: Obj, node: Obj) -> bool:
    """Whether the node satisfies the pod's `nodeSelector` and its required node affinity."""
    if not spec.get("nodeSelector", {}).items() <= labels_of(node).items():
        return False
    terms = required_node_terms(spec)
    return not terms or any(term_matches(term, node) for term in terms)
