"""DeploymentConfigs for tests."""

PHASE = "openshift.io/deployment.phase"


def config(name="web", image="shop:1", namespace="default", **spec):
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "app", "image": image}]}}
    return {
        "apiVersion": "apps.openshift.io/v1",
        "kind": "DeploymentConfig",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {"replicas": 2, "template": template} | spec,
    }


def rolling(**params):
    return {"type": "Rolling", "rollingParams": params}


def recreate(**params):
    return {"type": "Recreate", "recreateParams": params}


def hook(policy, *command):
    return {"failurePolicy": policy, "execNewPod": {"command": list(command)}}


def state(cluster, namespace="default"):
    """The phase and size of each rollout."""
    return {
        rc["metadata"]["name"]: (rc["metadata"]["annotations"][PHASE], rc["spec"]["replicas"])
        for rc in cluster.list("rc", namespace=namespace)
    }
