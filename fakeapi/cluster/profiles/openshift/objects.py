"""The stock namespaces, configuration and image streams of an OpenShift cluster."""

from functools import cache
from pathlib import Path

from fakeapi.cluster.load import manifests
from fakeapi.meta.objects import Obj
from fakeapi.meta.settings import Settings
from fakeapi.resources.openshift import shared_namespace
from fakeapi.resources.openshift.config import singletons
from fakeapi.resources.openshift.config.clusterversion import VERSION
from fakeapi.resources.openshift.config.singletons import APPS_DOMAIN, BASE_DOMAIN
from fakeapi.resources.openshift.image.pullspec import INTERNAL_REGISTRY
from fakeapi.resources.openshift.security.enforcement.matching import default_constraints

_NAMESPACES = """authentication config config-managed console dns image-registry infra ingress ingress-operator
marketplace monitoring node operator-lifecycle-manager operators service-ca user-workload-monitoring"""
_OPERATORS = """authentication config-operator console dns etcd image-registry ingress kube-apiserver
kube-controller-manager kube-scheduler machine-config marketplace monitoring network openshift-apiserver
openshift-controller-manager openshift-samples operator-lifecycle-manager service-ca"""
_PLATFORM_TAGS = "cli:latest cli-artifacts:latest must-gather:latest oauth-proxy:v4.4 tools:latest"
_TEMPLATE_TAGS = """jenkins:2 jenkins-agent-base:latest apicast-gateway:latest apicurito-ui:1.13
fuse-apicurito-generator:1.13 fuse7-console:1.13 fuse7-java-openshift:1.13 jboss-amq-63:1.4
jboss-eap74-openjdk11-openshift:7.4.0 jboss-eap74-openjdk11-runtime-openshift:7.4.0
jboss-eap-xp3-openjdk11-openshift:latest jboss-eap-xp3-openjdk11-runtime-openshift:latest
jboss-eap-xp4-openjdk11-openshift:latest jboss-eap-xp4-openjdk11-runtime-openshift:latest
jboss-webserver57-openjdk8-tomcat9-openshift-ubi8:5.7.3 jboss-webserver57-openjdk11-tomcat9-openshift-ubi8:5.7.3
sso75-openshift-rhel8:7.5 postgresql13-for-sso75-openshift-rhel8:13-el8
sso76-openshift-rhel8:7.6 postgresql13-for-sso76-openshift-rhel8:13-el8"""
"""What the templates of openshift/library name, besides the samples."""
_SERVER = f"https://api.{BASE_DOMAIN}:6443"
_NETWORK = {
    "clusterNetwork": [{"cidr": "10.128.0.0/9", "hostPrefix": 15}],
    "serviceNetwork": ["10.96.0.0/16"],
    "networkType": "OVNKubernetes",
}
_CONFIGURATION: dict[str, tuple[Obj, Obj]] = {
    "APIServer": ({"audit": {"profile": "Default"}}, {}),
    "Authentication": (
        {"type": "", "serviceAccountIssuer": ""},
        {"integratedOAuthMetadata": {"name": "oauth-openshift"}},
    ),
    "Build": ({}, {}),
    "Console": ({}, {"consoleURL": f"https://console-openshift-console.{APPS_DOMAIN}"}),
    "DNS": ({"baseDomain": BASE_DOMAIN}, {}),
    "FeatureGate": ({}, {"featureGates": [{"version": VERSION, "enabled": [], "disabled": []}]}),
    "Image": ({}, {"internalRegistryHostname": INTERNAL_REGISTRY}),
    "Infrastructure": (
        {"cloudConfig": {"name": ""}, "platformSpec": {"type": "None"}},
        {"apiServerURL": _SERVER, "apiServerInternalURI": _SERVER.replace("api.", "api-int.")}
        | {"infrastructureName": "fakeapi", "platform": "None", "platformStatus": {"type": "None"}}
        | {
            "controlPlaneTopology": "HighlyAvailable",
            "infrastructureTopology": "HighlyAvailable",
            "cpuPartitioning": "None",
        },
    ),
    "Ingress": ({"domain": APPS_DOMAIN}, {"defaultPlacement": "Workers"}),
    "Network": (_NETWORK | {"externalIP": {"policy": {}}}, _NETWORK | {"clusterNetworkMTU": 1400}),
    "Node": ({}, {}),
    "OAuth": ({}, {}),
    "OperatorHub": ({}, {}),
    "Project": ({}, {}),
    "Proxy": ({"trustedCA": {"name": ""}}, {}),
    "Scheduler": ({"mastersSchedulable": False, "policy": {"name": ""}}, {}),
}
"""The spec and the status of each kind's object `cluster`."""


def _object(api_version: str, kind: str, name: str, namespace: str = "", **parts: object) -> Obj:
    metadata = {"name": name, "namespace": namespace} if namespace else {"name": name}
    return {"kind": kind, "apiVersion": api_version, "metadata": metadata, **parts}


def namespaces(settings: Settings) -> list[Obj]:
    return [_object("v1", "Namespace", f"openshift-{name}") for name in _NAMESPACES.split()]


def configuration(settings: Settings) -> list[Obj]:
    versions = {"versions": [{"name": "operator", "version": VERSION}]}
    found = [
        *default_constraints(),
        *(
            _object(singletons.API_VERSION, "ClusterOperator", name, spec={}, status=versions)
            for name in _OPERATORS.split()
        ),
        *(
            _object(singletons.API_VERSION, kind, "cluster", spec=spec) | ({"status": status} if status else {})
            for kind, (spec, status) in _CONFIGURATION.items()
        ),
    ]
    return [obj | {"metadata": obj["metadata"] | {"generation": 1}} for obj in found]


def dated(obj: Obj, now: str) -> Obj:
    if obj["kind"] != "ClusterOperator":
        return obj
    states = {"Available": "True", "Progressing": "False", "Degraded": "False", "Upgradeable": "True"}
    conditions = [
        {"type": kind, "status": state, "reason": "AsExpected", "lastTransitionTime": now}
        for kind, state in states.items()
    ]
    return obj | {"status": obj["status"] | {"conditions": conditions}}


def others(settings: Settings) -> list[Obj]:
    critical = _object("scheduling.k8s.io/v1", "PriorityClass", "openshift-user-critical", value=1_000_000_000)
    ingress_class = _object(
        "networking.k8s.io/v1",
        "IngressClass",
        "openshift-default",
        spec={"controller": "openshift.io/ingress-to-route"},
    )
    operators = _object("operators.coreos.com/v1", "OperatorGroup", "global-operators", "openshift-operators", spec={})
    return [critical, ingress_class, operators, *streams()]


def _stream(tag: str, policy: str) -> Obj:
    name, _, version = tag.partition(":")
    settings = {"from": {"kind": "DockerImage", "name": f"example.test/{tag}"}, "referencePolicy": {"type": policy}}
    tags = [{"name": each} | settings for each in dict.fromkeys((version, "latest"))]
    return _object("image.openshift.io/v1", "ImageStream", name, shared_namespace.NAME, spec={"tags": tags})


@cache
def streams() -> list[Obj]:
    samples = manifests.read(Path(manifests.__file__).with_name("openshift-samples.yaml"))
    return [
        *(sample.obj for sample in samples),
        *(_stream(tag, "Source") for tag in _PLATFORM_TAGS.split()),
        *(_stream(tag, "Local") for tag in _TEMPLATE_TAGS.split()),
    ]
