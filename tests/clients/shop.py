"""What the tests of other people's software put into a cluster."""

from pathlib import Path

from tests.support import manifests

CHART_ADDITIONS = Path(__file__).parent / "chart"
WIDGETS = CHART_ADDITIONS / "crds" / "widgets.yaml"


def behavior(name, match, **spec):
    manifest = {"apiVersion": "fakeapi.test/v1", "kind": "PodBehavior", "metadata": {"name": name}}
    return manifest | {"spec": {"match": match, **spec}}


def deployment(name="web", replicas=1):
    template = manifests.template(name, containers=[manifests.container("app")])
    return manifests.deployment(name, replicas=replicas, template=template)


def widget(name="web", replicas=1):
    spec = {"color": "red", "replicas": replicas}
    return {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": name}, "spec": spec}
