"""A kopf operator that keeps a Deployment for each Widget, and leaves a ConfigMap behind when one is deleted."""

import os

import kopf
from kubernetes import client, config

config.load_kube_config(os.environ["KUBECONFIG"])


@kopf.on.login()
def login(**arguments):
    return kopf.login_with_kubeconfig(**arguments)


@kopf.on.create("widgets")
def created(name, namespace, spec, body, **_):
    kopf.info(body, reason="Accepted", message="making its Deployment")
    pod = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "app", "image": "shop:1"}]}}
    wanted = {"replicas": spec["replicas"], "selector": {"matchLabels": {"app": name}}, "template": pod}
    child = {"metadata": {"name": name}, "spec": wanted}
    kopf.adopt(child)
    return {"child": client.AppsV1Api().create_namespaced_deployment(namespace, child).metadata.uid}


@kopf.on.update("widgets", field="spec.replicas")
def resized(name, namespace, new, **_):
    client.AppsV1Api().patch_namespaced_deployment_scale(name, namespace, {"spec": {"replicas": new}})


@kopf.on.event("apps", "deployments")
def child_changed(type, name, namespace, meta, status, **_):
    if type != "DELETED" and meta.get("ownerReferences"):
        patch = {"status": {"replicas": status.get("readyReplicas", 0)}}
        client.CustomObjectsApi().patch_namespaced_custom_object_status(
            "example.com", "v1", namespace, "widgets", name, patch
        )


@kopf.on.delete("widgets")
def deleted(name, namespace, **_):
    client.CoreV1Api().create_namespaced_config_map(namespace, {"metadata": {"name": f"{name}-farewell"}})
