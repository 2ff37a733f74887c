from tests.openshift.configs import config


def deployment(image, replicas=4, name="web", **spec):
    made = config(name, image, replicas=replicas, selector={"matchLabels": {"app": name}}, **spec)
    return made | {"apiVersion": "apps/v1", "kind": "Deployment"}


def plain(kind, name, api_version="v1", metadata=None, **parts):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name} | (metadata or {})} | parts
