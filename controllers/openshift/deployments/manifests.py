"""The objects of a rollout: its ReplicationController, its deployer pod and its hook pods."""

from fakeapi.meta.objects import Obj, copy, dig, labels_of, merged, name_of, namespace_of, owner_reference, picked
from fakeapi.resources.openshift.apps import rollouts
from fakeapi.resources.openshift.apps.triggers import containers_of

DEPLOYER_IMAGE = "quay.io/openshift/origin-deployer:4.20"
HOOK_CONTAINER = "lifecycle"
GRACE_SECONDS = 10


def rollout_for(config: Obj) -> Obj:
    spec, version = config["spec"], config["status"]["latestVersion"]
    namespace, name = rollouts.rollout_key(config, version)
    own_labels = {"deploymentconfig": name_of(config), "deployment": name}
    origin = {rollouts.CONFIG_NAME: name_of(config), rollouts.VERSION: str(version)}
    pod_metadata = {"labels": own_labels, "annotations": origin | {rollouts.ROLLOUT_NAME: name}}
    template = merged(copy(spec["template"]), {"metadata": pod_metadata})
    for container in containers_of(template):
        container["image"] = container.get("image", "").strip()
    annotations = origin | {
        rollouts.ENCODED_CONFIG: rollouts.encode_config(config),
        rollouts.PHASE: "New",
        rollouts.DESIRED_REPLICAS: str(spec["replicas"]),
        rollouts.REPLICAS: "0",
    }
    if reason := dig(config, "status", "details", "message"):
        annotations[rollouts.REASON] = reason
    return {
        "metadata": {
            "namespace": namespace,
            "name": name,
            "labels": {**labels_of(config), rollouts.CONFIG_NAME: name_of(config)},
            "annotations": annotations,
            "ownerReferences": [owner_reference(config)],
        },
        "spec": {
            "replicas": 0,
            "minReadySeconds": spec.get("minReadySeconds", 0),
            "selector": spec["selector"] | own_labels,
            "template": template,
        },
    }


def _identity(rollout: Obj) -> list[Obj]:
    return [
        {"name": "OPENSHIFT_DEPLOYMENT_NAME", "value": name_of(rollout)},
        {"name": "OPENSHIFT_DEPLOYMENT_NAMESPACE", "value": namespace_of(rollout)},
    ]


def _pod_metadata(rollout: Obj, strategy: Obj, suffix: str) -> Obj:
    name = name_of(rollout)
    return {
        "namespace": namespace_of(rollout),
        "name": f"{name}-{suffix}",
        "labels": strategy.get("labels", {}) | {rollouts.DEPLOYER_FOR: name},
        "annotations": strategy.get("annotations", {}) | {rollouts.ROLLOUT_NAME: name},
    }


def deployer_pod(rollout: Obj, config: Obj) -> Obj:
    strategy = config["spec"]["strategy"]
    custom = strategy.get("customParams", {})
    metadata = _pod_metadata(rollout, strategy, "deploy")
    metadata["annotations"][rollouts.CONFIG_NAME] = name_of(config)
    container = {
        "name": "deployment",
        "image": DEPLOYER_IMAGE,
        "env": [*custom.get("environment", ()), *_identity(rollout)],
        "resources": strategy["resources"],
        "terminationMessagePolicy": "FallbackToLogsOnError",
    }
    inherited = ("nodeSelector", "tolerations", "imagePullSecrets", "dnsPolicy", "dnsConfig")
    spec = picked(rollout["spec"]["template"]["spec"], *inherited) | {
        "containers": [container | picked(custom, "image", "command")],
        "restartPolicy": "Never",
        "serviceAccountName": "deployer",
        "terminationGracePeriodSeconds": GRACE_SECONDS,
        "activeDeadlineSeconds": strategy["activeDeadlineSeconds"],
        "shareProcessNamespace": False,
    }
    return {"metadata": metadata | {"ownerReferences": [owner_reference(rollout, controller=False)]}, "spec": spec}


def hook_pod(rollout: Obj, strategy: Obj, moment: str, hook: Obj, base: Obj, elapsed: int) -> Obj:
    """It is modelled on the container `base`, and has what is left of the deployer's time."""
    action, template = hook["execNewPod"], rollout["spec"]["template"]["spec"]
    metadata = _pod_metadata(rollout, strategy, f"hook-{moment}")
    metadata["labels"]["openshift.io/deployer-pod.type"] = f"hook-{moment}"
    env = {each["name"]: each for each in (*base.get("env", ()), *action.get("env", ()), *_identity(rollout))}
    volumes = [volume for volume in template.get("volumes", ()) if volume["name"] in action.get("volumes", ())]
    mounted = {volume["name"] for volume in volumes}
    container = picked(base, "image", "imagePullPolicy", "workingDir", "resources", "securityContext") | {
        "name": HOOK_CONTAINER,
        "command": action["command"],
        "env": list(env.values()),
        "volumeMounts": [mount for mount in base.get("volumeMounts", ()) if mount["name"] in mounted],
    }
    spec = picked(template, "nodeSelector", "imagePullSecrets", "securityContext") | {
        "containers": [container],
        "volumes": volumes,
        "restartPolicy": "OnFailure" if hook["failurePolicy"] == "Retry" else "Never",
        "terminationGracePeriodSeconds": GRACE_SECONDS,
        "activeDeadlineSeconds": max(1, strategy["activeDeadlineSeconds"] - elapsed),
    }
    return {"metadata": metadata, "spec": spec}
