"""Tables of pod specs, valid and not, each sent as a dry run."""

from typing import Any

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import PODS
from conformance.harness.manifests import container, pod, with_metadata

POD_TEMPLATES = Kind("v1", "PodTemplate", "podtemplates")
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
DRY = {"dryRun": "All"}


def send(api: Recorder, *specs: Obj) -> None:
    for spec in specs:
        api.create(PODS, pod("p", **{"automountServiceAccountToken": False, **spec}), query=DRY)


def main(**fields: Any) -> Obj:
    return {"containers": [container(**fields)]}


def volume(**source: Any) -> Obj:
    return {"volumes": [{"name": "v", **source}]}


def sizes(requests: Obj | None = None, limits: Obj | None = None) -> Obj:
    return {"resources": {"requests": requests, "limits": limits}}


def variable(**source: Any) -> Obj:
    return main(env=[{"name": "A", "valueFrom": source}])


@scenario()
def defaults(api: Recorder) -> None:
    images = [
        "a",
        "a:latest",
        "host:5000/a",
        "host:5000/a:1",
        "a@sha256:" + "0" * 64,
        "Upper",
        "a:latest@sha256:" + "0" * 64,
    ]
    specs: list[Obj] = [
        {"containers": [container(f"c{index}", image) for index, image in enumerate(images)]},
        main(ports=[{"containerPort": 80}], readinessProbe={"httpGet": {"port": 80}}) | {"hostNetwork": True},
        main(livenessProbe={"grpc": {"port": 80}}, lifecycle={"preStop": {"httpGet": {"port": "web"}}}),
        main(**sizes({"cpu": "0.0001"}, {"cpu": 1, "memory": "1024Mi"})) | {"serviceAccount": "default"},
        main(**sizes(None, {"cpu": 1, "memory": "1Gi"})) | {"terminationGracePeriodSeconds": -5},
        main(**sizes({"memory": "1Gi"})) | sizes(None, {"cpu": 2, "memory": "2Gi"}),
        main(lifecycle={"stopSignal": "SIGTERM"}) | {"hostnameOverride": "x", "schedulingGates": [{"name": "a"}]},
        variable(resourceFieldRef={"resource": "limits.cpu"}) | volume(),
        variable(fieldRef={"fieldPath": "metadata.labels['a']"}) | volume(hostPath={"path": "/a"}),
        volume(projected={"sources": [{"serviceAccountToken": {"path": "t"}}]}) | {"serviceAccountName": "default"},
        main(restartPolicy="Always") | {"initContainers": [container("init", restartPolicy="Never")]},
        main(restartPolicy="Never", restartPolicyRules=[{"action": "Restart"}]),
        volume(image={"reference": "a"}) | main(volumeMounts=[{"name": "v", "mountPath": "/a"}]),
        main(**sizes({"cpu": "100m"}, {"cpu": 1}))
        | {"initContainers": [container("init", **sizes({"cpu": "500m"}))]}
        | sizes(None, {"cpu": 2}),
        volume(rbd={"monitors": ["a"], "image": "b"}),
        volume(azureDisk={"diskName": "a", "diskURI": "https://a"}),
    ]
    send(api, *specs)
    for spec in specs[:6]:
        api.create(POD_TEMPLATES, POD_TEMPLATES("t", template={"spec": pod("p", **spec)["spec"]}), query=DRY)


@scenario()
def containers(api: Recorder) -> None:
    probe = {"exec": {"command": ["true"]}}
    ports = [{"name": "A_", "containerPort": 0, "protocol": "x"}, {"containerPort": 70000, "hostPort": -1}]
    send(
        api,
        {"containers": []},
        {"containers": [{}, container("A.b", " a"), container(), container()]},
        main(imagePullPolicy="x", terminationMessagePolicy="x", restartPolicy="Always"),
        main(ports=ports),
        main(ports=[{"name": "a", "containerPort": number, "hostPort": 80} for number in (1, 2)])
        | {"hostNetwork": True},
        {"initContainers": [container(livenessProbe=probe, lifecycle={}), container("b", restartPolicy="Never")]},
        {"initContainers": [container("a", restartPolicy="Always", startupProbe={}, readinessProbe=probe)]},
        {"ephemeralContainers": [container("e", ports=[{"containerPort": 1}], targetContainerName="x")]},
        main(livenessProbe=probe | {"tcpSocket": {"port": 0}, "successThreshold": 2, "periodSeconds": -1}),
        main(readinessProbe={"exec": {}, "terminationGracePeriodSeconds": 0}, startupProbe={"grpc": {"port": 0}}),
        main(livenessProbe={"httpGet": {"port": "a b", "scheme": "x", "httpHeaders": [{"name": "a b"}]}}),
        main(lifecycle={"postStart": {}, "preStop": {"sleep": {"seconds": 31}}}),
        main(env=[{}, {"name": "a=b"}, {"name": "1 a", "value": "x", "valueFrom": {"secretKeyRef": {}}}]),
        variable(),
        variable(configMapKeyRef={"name": "A", "key": "a b"}, fieldRef={}),
        *(
            variable(fieldRef={"fieldPath": path})
            for path in (
                "x",
                "metadata.labels",
                "status.phase",
                "spec.nodeName['a']",
                "metadata.labels['a b']",
                "spec.host",
            )
        ),
        variable(fieldRef={"apiVersion": "v2", "fieldPath": "metadata.name"}),
        *(
            variable(resourceFieldRef={"resource": name, "divisor": "3"})
            for name in ("", "x", "limits.cpu", "limits.memory", "requests.ephemeral-storage", "limits.hugepages-2Mi")
        ),
        main(envFrom=[{"prefix": "="}, {"configMapRef": {}, "secretRef": {"name": "A"}}]),
    )


@scenario()
def resources(api: Recorder) -> None:
    claims = [{"name": "a"}, {"name": "a", "resourceClaimName": "A", "resourceClaimTemplateName": "b"}]
    send(
        api,
        main(**sizes({"cpu": 2}, {"cpu": 1})),
        *(
            main(**sizes({name: amount}))
            for name, amount in (("cpu", -1), ("gpu", 1), ("pods", 1), ("a.io/gpu", "0.5"))
        ),
        main(**sizes({"a.io/gpu": 1}, {"a.io/gpu": 2})),
        main(**sizes(None, {"requests.a.io/gpu": 2})),
        main(**sizes(None, {"hugepages-2Mi": "3Mi"})),
        main(resources={"claims": [{"name": "a"}, {"name": "a"}, {}]}),
        main(resources={"claims": [{"name": "b", "request": "A"}]}) | {"resourceClaims": claims},
        main(resizePolicy=[{"resourceName": "x", "restartPolicy": "y"}, {"resourceName": "x"}])
        | {"restartPolicy": "Never"},
        main(**sizes(None, {"cpu": 2})) | sizes({"cpu": 1}, {"cpu": 1}),
        sizes({"ephemeral-storage": 1}),
    )


@scenario()
def volumes(api: Recorder) -> None:
    empty = (
        "hostPath gitRepo gcePersistentDisk awsElasticBlockStore secret nfs iscsi glusterfs flocker "
        "persistentVolumeClaim rbd cinder cephfs quobyte fc flexVolume configMap azureFile vsphereVolume "
        "photonPersistentDisk portworxVolume azureDisk storageos scaleIO csi ephemeral image"
    )
    items = [{}, {"key": "a", "path": "/a", "mode": 512}, {"key": "a", "path": "../a"}, {"key": "a", "path": "..a"}]
    same = {"name": "c", "items": [{"key": "a", "path": "a"}]}
    token = {"serviceAccountToken": {"expirationSeconds": 1}}
    mounts = [
        {},
        {"name": "v", "mountPath": "/a", "subPath": "/a", "subPathExpr": "../a", "mountPropagation": "Bidirectional"},
        {"name": "v", "mountPath": "/a", "mountPropagation": "x", "recursiveReadOnly": "Enabled"},
        {"name": "w", "mountPath": "/b", "recursiveReadOnly": "x"},
    ]
    claim = {"metadata": {"name": "a"}, "spec": {"accessModes": ["x"], "volumeMode": "x", "storageClassName": "A"}}
    send(
        api,
        {"volumes": [{"name": kind.lower(), kind: {}} for kind in empty.split()]},
        {"volumes": [{}, {"name": "A"}, {"name": "a"}, {"name": "a"}]},
        volume(secret={"secretName": "a"}, emptyDir={"sizeLimit": "-1"}, cephfs={}),
        volume(hostPath={"path": "/a/../b", "type": "x"}) | main(volumeMounts=[{"name": "v", "mountPath": "/a"}]),
        volume(configMap={"name": "a", "defaultMode": -1, "items": items}),
        volume(downwardAPI={"items": [{}, {"path": "a", "fieldRef": {"fieldPath": "spec.nodeName"}}]}),
        volume(downwardAPI={"items": [{"path": "a", "resourceFieldRef": {"resource": "limits.cpu"}}]}),
        volume(projected={"sources": [{"configMap": same, "secret": same}, token, {"secret": {}}]}),
        volume(ephemeral={"volumeClaimTemplate": claim}),
        volume(csi={"driver": "a_b", "nodePublishSecretRef": {}}),
        volume(iscsi={"targetPortal": "a", "iqn": "b", "lun": 256, "chapAuthSession": True}),
        volume() | main(volumeMounts=mounts),
        volume()
        | main(volumeMounts=[{"name": "v", "mountPath": "/a"}], volumeDevices=[{"name": "v", "devicePath": "/a"}, {}]),
    )


@scenario()
def security(api: Recorder) -> None:
    sysctls = [{"name": name, "value": "1"} for name in ("", "A", "net.a", "net.a", "kernel.shmmax")]
    policies = dict.fromkeys(("fsGroupChangePolicy", "supplementalGroupsPolicy", "seLinuxChangePolicy"), "x")
    escalating = {"allowPrivilegeEscalation": False, "privileged": True, "capabilities": {"add": ["CAP_SYS_ADMIN"]}}
    profiles = [{}, {"type": "x"}, {"type": "Localhost"}, {"type": "Unconfined", "localhostProfile": "a"}]
    send(
        api,
        {
            "securityContext": {
                "runAsUser": -1,
                "runAsGroup": -1,
                "fsGroup": 2**31,
                "supplementalGroups": [-1],
                **policies,
            }
        },
        {"securityContext": {"sysctls": sysctls}, "hostNetwork": True, "hostIPC": True},
        {"shareProcessNamespace": True, "hostPID": True, "hostIPC": True, "hostNetwork": True, "hostUsers": False},
        main(securityContext=escalating | {"runAsUser": -1, "procMount": "Unmasked"}),
        *({"securityContext": {"seccompProfile": each, "appArmorProfile": each}} for each in profiles),
        *({"os": {"name": name}} for name in ("", "x")),
        {"os": {"name": "linux"}, "securityContext": {"windowsOptions": {"hostProcess": True, "runAsUserName": ""}}},
        {"os": {"name": "windows"}, "hostPID": True, "securityContext": {"runAsUser": 1}}
        | main(securityContext={"privileged": False, "capabilities": {}}),
    )
    confined = pod("p", automountServiceAccountToken=False)
    for key, value in (
        ("container.apparmor.security.beta.kubernetes.io/main", "localhost/a"),
        ("container.apparmor.security.beta.kubernetes.io/other", "x"),
        ("seccomp.security.alpha.kubernetes.io/pod", "x"),
        ("seccomp.security.alpha.kubernetes.io/pod", "runtime/default"),
        ("controller.kubernetes.io/pod-deletion-cost", "+1"),
        ("kubernetes.io/config.mirror", "a"),
        ("scheduler.alpha.kubernetes.io/critical-pod", ""),
    ):
        api.create(PODS, with_metadata(confined, annotations={key: value}), query=DRY)
    context = {name: {"type": "Localhost", "localhostProfile": "b"} for name in ("seccompProfile", "appArmorProfile")}
    for value in ("unconfined", "localhost/a"):
        keys = (f"container.{kind}.kubernetes.io/main" for kind in ("seccomp.security.alpha", "apparmor.security.beta"))
        annotations = dict.fromkeys(keys, value)
        api.create(PODS, with_metadata(pod("p", **main(securityContext=context)), annotations=annotations), query=DRY)


@scenario()
def placement_and_names(api: Recorder) -> None:
    expressions: list[Obj] = [{"key": "a", "operator": each} for each in ("In", "Gt", "x")]
    expressions.append({"key": "a b", "operator": "Exists", "values": ["a b"]})
    term = {"matchExpressions": expressions, "matchFields": [{"key": "a", "operator": "In"}]}
    keyed = {"topologyKey": "a", "matchLabelKeys": ["app"], "labelSelector": {}}
    spread = {"maxSkew": 1, "whenUnsatisfiable": "ScheduleAnyway"}
    tolerations = [
        {},
        {"key": "a b", "operator": "x", "effect": "y", "tolerationSeconds": 1},
        {"key": "a", "value": "a b"},
    ]
    send(
        api,
        {"affinity": {"nodeAffinity": {REQUIRED: {}, PREFERRED: [{"weight": 0, "preference": term}]}}},
        {"affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term]}}}},
        {"affinity": {"podAffinity": {REQUIRED: [{"namespaces": ["A"], "matchLabelKeys": ["a"]}]}}},
        {
            "affinity": {
                "podAntiAffinity": {
                    PREFERRED: [{"weight": 101, "podAffinityTerm": keyed | {"mismatchLabelKeys": ["app"]}}]
                }
            }
        },
        {"tolerations": [*tolerations, {"key": "a", "operator": "Exists", "value": "b"}]},
        {"topologySpreadConstraints": [{"minDomains": 0, "nodeTaintsPolicy": "x", "matchLabelKeys": ["a"]}, {}]},
        {"restartPolicy": "x", "dnsPolicy": "x", "nodeSelector": {"a b": "c d"}, "activeDeadlineSeconds": 0},
        {"hostname": "a.b", "subdomain": "A", "nodeName": "A", "schedulingGates": [{"name": "a b"}, {"name": "a b"}]},
        {"readinessGates": [{"conditionType": "a b"}], "hostAliases": [{"ip": "x", "hostnames": ["A"]}]},
        {"dnsPolicy": "None"},
        {"dnsPolicy": "None", "dnsConfig": {}},
        {
            "dnsConfig": {
                "nameservers": ["x", "1.1.1.1", "::1", "1.1.1.2"],
                "searches": ["A", "_a.b.", "."],
                "options": [{}],
            }
        },
    )
    for selector in ({}, {"matchLabels": {"app": "b"}}):
        chosen = keyed | {"labelSelector": selector}
        spec: Obj = {"affinity": {"podAffinity": {REQUIRED: [chosen]}}, "topologySpreadConstraints": [chosen | spread]}
        api.create(PODS, with_metadata(pod("p", **spec), labels={"app": "a"}), query=DRY)


@scenario()
def warnings(api: Recorder) -> None:
    old = "beta.kubernetes.io/os"
    term = {"matchExpressions": [{"key": old, "operator": "In", "values": ["a b"]}]}
    values = [
        ("A", "1"),
        ("A", "2"),
        ("B", "1"),
        ("B", "$(B)2"),
        ("C", "1"),
        ("C", "1"),
        ("D", "1"),
        ("E", "$(D)"),
        ("D", "2"),
    ]
    port = {"containerPort": 80}
    files = [{"key": "a", "path": path} for path in ("a", "a/b", "c", "c")]
    send(
        api,
        {
            "nodeSelector": {old: "linux"},
            "affinity": {"nodeAffinity": {PREFERRED: [{"weight": 1, "preference": term}]}},
        },
        {"topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": old, "whenUnsatisfiable": "DoNotSchedule"}]},
        {"affinity": {"podAffinity": {REQUIRED: [{"topologyKey": "a"}]}}},
        main(env=[{"name": name, "value": value} for name, value in values], **sizes(None, {"memory": "100m"})),
        {
            "imagePullSecrets": [{"name": "a"}, {"name": "a"}, {}],
            "hostAliases": [{"ip": "01.1.1.1"}, {"ip": "01.1.1.1"}],
        },
        main(ports=[port, port, port | {"hostPort": 1}, port | {"hostPort": 1, "hostIP": "1.1.1.1"}]),
        {"containers": [container(name, ports=[port | {"name": "web", "hostIP": "1.1.1.1"}]) for name in "ab"]},
        volume(gitRepo={"repository": "a"}),
        volume(configMap={"name": "c", "items": files}),
        volume(
            projected={
                "sources": [
                    {},
                    {"secret": {"name": "s", "items": files[:1]}},
                    {"configMap": {"name": "c", "items": files[1:2]}},
                ]
            }
        ),
    )
    api.create(PODS, pod("a.b"), query=DRY)
