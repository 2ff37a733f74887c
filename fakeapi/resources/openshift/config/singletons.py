"""The kinds that configure a cluster, each through one object named `cluster`, and ClusterOperator."""

from collections.abc import Iterable
from typing import Any

from fakeapi.meta import times
from fakeapi.meta.objects import Obj, dig, without
from fakeapi.resources.stand_in import CustomLikeStrategy, stand_in
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.reader import Reader

API_VERSION = "config.openshift.io/v1"
CONFIG_NAMESPACE = "openshift-config"
"""Where the Secrets and templates are that these objects name."""
BASE_DOMAIN = "example.test"
APPS_DOMAIN = f"apps.{BASE_DOMAIN}"


class ConfigStrategy(CustomLikeStrategy):
    def __init__(self, *honoured: str) -> None:
        self._honoured = honoured

    def warnings(self, new: Obj, old: Obj | None) -> Iterable[str]:
        spec, before = new.get("spec"), dig(old, "spec")
        for name, value in without(spec, *self._honoured).items() if isinstance(spec, dict) else ():
            if value and value != dig(before, name):
                yield f"fakeapi stores spec.{name} of this {new['kind']} but does not act on it"


def _config(kind: str, *honoured: str, plural: str = "") -> Resource:
    return stand_in(API_VERSION, kind, plural=plural, strategy=ConfigStrategy(*honoured))


API_SERVERS = _config("APIServer")
AUTHENTICATIONS = _config("Authentication")
BUILD_SETTINGS = _config("Build")
CONSOLES = _config("Console")
DNSES = _config("DNS", plural="dnses")
FEATURE_GATES = _config("FeatureGate")
IMAGE_SETTINGS = _config("Image")
INFRASTRUCTURES = _config("Infrastructure")
INGRESS_SETTINGS = _config("Ingress", "domain", "appsDomain", "requiredHSTSPolicies", plural="ingresses")
NETWORKS = _config("Network", "externalIP")
NODE_SETTINGS = _config("Node")
OAUTHS = _config("OAuth", "identityProviders", "tokenConfig")
OPERATOR_HUBS = _config("OperatorHub")
PROJECT_SETTINGS = _config("Project", "projectRequestTemplate", "projectRequestMessage")
PROXIES = _config("Proxy", plural="proxies")
SCHEDULERS = _config("Scheduler", "defaultNodeSelector")
IMAGE_DIGEST_MIRROR_SETS = stand_in(API_VERSION, "ImageDigestMirrorSet", "idms")
IMAGE_TAG_MIRROR_SETS = stand_in(API_VERSION, "ImageTagMirrorSet", "itms")


def items(holder: Any, *path: str) -> list[Any]:
    """Returns a list from an object that no schema has checked. Whatever else stands there counts as empty."""
    return found if isinstance(found := dig(holder, *path), list) else []


def text(holder: Any, *path: str) -> str:
    """Returns a string from an object that no schema has checked. Whatever else stands there counts as empty."""
    return found if isinstance(found := dig(holder, *path), str) else ""


def spec_of(reader: Reader, resource: Resource) -> Any:
    return dig(reader.find(resource, ("", "cluster")), "spec")


def ingress_domain(reader: Reader) -> str:
    """Returns the domain of the default router."""
    return text(spec_of(reader, INGRESS_SETTINGS), "domain") or APPS_DOMAIN


def apps_domain(reader: Reader) -> str:
    """Returns the domain under which Routes get their hosts."""
    return text(spec_of(reader, INGRESS_SETTINGS), "appsDomain") or ingress_domain(reader)


def _condition(operator: Obj, kind: str, part: str) -> str:
    return next(
        (text(each, part) for each in items(operator, "status", "conditions") if text(each, "type") == kind), ""
    )


def _state(kind: str) -> Column:
    return Column(kind, lambda obj, now: _condition(obj, kind, "status"))


def _version(operator: Obj, now: float) -> str:
    versions = items(operator, "status", "versions")
    return next((text(each, "version") for each in versions if text(each, "name") == "operator"), "")


CLUSTER_OPERATORS = stand_in(
    API_VERSION,
    "ClusterOperator",
    "co",
    strategy=CustomLikeStrategy(),
    columns=(
        NAME,
        Column("Version", _version),
        *map(_state, ("Available", "Progressing", "Degraded")),
        Column("Since", lambda obj, now: times.age(obj["metadata"].get("creationTimestamp"), now), "date"),
    ),
)
