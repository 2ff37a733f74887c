"""What the tests of other people's software put into a cluster."""

from pathlib import Path

CHART_ADDITIONS = Path(__file__).parent / "chart"
WIDGETS = CHART_ADDITIONS / "crds" / "widgets.yaml"


def behavior(name, match, **spec):
    manifest = {"apiVersion": "fakeapi.test/v1", "kind": "PodBehavior", "metadata": {"name": name}}
    return manifest | {"spec": {"match": match, **spec}}


def deployment(name="web", replicas=1):
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "app", "image": "shop:1"}]}}
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}


def widget(name="web", replicas=1):
    spec = {"color": "red", "replicas": replicas}
    return {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": name}, "spec": spec}
