import json

import pytest

from fakeapi import ApiError, Cluster
from fakeapi.schema.model import ANY
from fakeapi.schema.patch.three_way import patch_for

FIRST = """
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {a: "1", b: "<é&>"}, finalizers: [a.test/one, a.test/two], creationTimestamp: null}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      volumes: [{name: data}]
      containers:
      - {name: web, image: "web:1", args: [a, b], env: [{name: A, value: a}, {name: B, value: b}, {name: C}]}
      - {name: side, image: side}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP}]
""".replace('b: "<é&>"}', 'b: "2"}, annotations: {note: "<é&>"}')
SECOND = """
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {a: "3"}, finalizers: [a.test/three, a.test/one]}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      volumes: [{name: data, configMap: {name: data}}]
      containers:
      - {name: web, image: "web:2", args: [c], env: [{name: D}, {name: C}, {name: A, value: z}]}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web}
  ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP}]
"""
MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {}\ndata:\n  text: |\n    é\n    b\n"
AS_JSON = {"apiVersion": "v1", "kind": "ConfigMap", "data": {"text": "é\nb\n"}}
A, B = (AS_JSON | {"metadata": {"name": name}} for name in "ab")
BOTH = f"{MAP.format('a')}---\n{MAP.format('b')}"


@pytest.fixture
def bare():
    with Cluster(seed=1, frozen=True, controllers=False) as cluster:
        yield cluster


def applied(cluster):
    return {obj["metadata"]["name"]: obj["data"] for obj in cluster.list("cm")}


def test_it_gives_the_objects_that_kubectl_gives(bare):
    with Cluster(seed=1, frozen=True, controllers=False) as reference:
        for manifest in (FIRST, SECOND, FIRST):
            bare.apply(manifest)
            reference.kubectl("apply", "-f", "-", input=manifest)
            for name in ("deploy/web", "svc/web"):
                assert bare.get(name) == reference.get(name)
            if manifest is FIRST:
                for cluster in (bare, reference):
                    cluster.kubectl("set", "env", "deploy/web", "OTHERS=kept")


def test_applying_again_changes_nothing(bare):
    bare.apply(SECOND)
    before = bare.get("deploy/web")
    bare.apply(SECOND)
    bare.kubectl("apply", "--warnings-as-errors", "-f", "-", input=SECOND)
    assert bare.get("deploy/web") == before


def test_without_a_schema_lists_are_replaced_and_fields_of_others_stay():
    before, wanted = {"spec": {"gone": 1, "list": [1], "on": 1}}, {"spec": {"list": [2], "on": True}}
    live = {"spec": before["spec"] | {"others": 1}}
    assert patch_for(ANY, before, wanted, live) == {"spec": {"gone": None, "list": [2], "on": True}}


FORMS = {
    "empty documents": f"---\n# nothing\n---\n{BOTH}---\n".encode(),
    "crlf and bom": BOTH.replace("\n", "\r\n").encode("utf-8-sig"),
    "joined boms": f"\ufeff{MAP.format('a')}\ufeff---\n\ufeff{MAP.format('b')}".encode(),
    "utf-16": BOTH.encode("utf-16"),
    "list": json.dumps({"apiVersion": "v1", "kind": "List", "items": [A, B]}, indent="\t").encode("utf-16"),
    "typed list": json.dumps({"apiVersion": "v1", "kind": "ConfigMapList", "items": [A, B]}).encode(),
    "json stream": f"{json.dumps(A)}\n{json.dumps(B)}".encode(),
    "json documents": f"{json.dumps(A)}\n---\n{json.dumps(B)}".encode(),
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_forms_of_a_file(bare, tmp_path, content):
    (tmp_path / "maps.yaml").write_bytes(content)
    bare.apply(str(tmp_path / "maps.yaml"))
    assert applied(bare) == {"a": {"text": "é\nb\n"}, "b": {"text": "é\nb\n"}}


def test_namespaces_and_pod_behaviors_go_first(tmp_path):
    (tmp_path / "a.yml").write_text(
        "{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: shop}, spec: {containers: [{name: c, image: x}]}}"
    )
    (tmp_path / "b.json").write_text('{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}')
    (tmp_path / "c.yaml").write_text(
        "{apiVersion: fakeapi.test/v1, kind: PodBehavior, metadata: {name: b},"
        " spec: {match: {image: x}, outcome: NeverReady}}"
    )
    (tmp_path / "README.md").write_text("not: [yaml")
    with Cluster(load=[tmp_path]) as cluster:
        assert cluster.condition("pod/p", "Ready", namespace="shop")["status"] == "False"


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("a: 1\n\tb: 2", r"b\.yaml:2: found a tab"),
        ("\n\nkind: ConfigMap", r"b\.yaml:3: apiVersion not set"),
        ("a:\n\tb: 2", "line 2 is indented with a tab"),
        ("a:\u00a01\nb: 2", "line 1 has a no-break space"),
        ("```yaml\na: 1\n```", "line 1 is a Markdown fence"),
        ('// note\n{\n"a": 1}', "line 1 is a comment"),
        ("a: {{ .Values.a }}", "line 1 looks like a template"),
        ("just words", r"b\.yaml:1: expected an object"),
        (MAP.format("123"), r"b\.yaml:1: ConfigMap: metadata\.name must be a string"),
        ("{apiVersion: v1, kind: List, items: [{kind: Pod}]}", r"b\.yaml:1: items\[0\]: apiVersion not set"),
        (
            f"{MAP.format('b')}---\n" + MAP.format("c").replace("v1", "v2"),
            r'b\.yaml:10: no matches for kind "ConfigMap"',
        ),
        ('{"apiVersion": "v1",\n"kind": "Pod"\n"metadata": {}}', r"b\.yaml:3: "),
    ],
)
def test_a_broken_file_is_named_before_anything_is_written(bare, tmp_path, second, message):
    (tmp_path / "a.yaml").write_text(MAP.format("a"))
    (tmp_path / "b.yaml").write_text(second)
    with pytest.raises((ValueError, ApiError), match=message):
        bare.apply(tmp_path)
    assert applied(bare) == {}


def test_unknown_fields_are_refused_on_create_and_update(bare):
    for _ in range(2):
        with pytest.raises(ApiError, match=r'<text>:1: .*unknown field "dta"'):
            bare.apply(MAP.format("a").replace("data:\n  text", "dta:\n  text"))
        bare.apply(A)


def test_sources_that_hold_nothing(bare, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.yaml"):
        bare.apply("absent.yaml")
    with pytest.raises(ValueError, match="in this folder"):
        bare.apply(tmp_path)
    (tmp_path / "empty.yaml").touch()
    with pytest.raises(ValueError, match=r"empty\.yaml: no objects"), Cluster(load=tmp_path / "empty.yaml"):
        pass
    with pytest.raises(ValueError, match="no objects"):
        bare.apply("# nothing\n")


def test_the_namespace_argument(bare):
    bare.apply(A, namespace="kube-public")
    assert bare.get("cm/a", namespace="kube-public")["data"] == A["data"]
    assert A["metadata"] == {"name": "a"}
    with pytest.raises(ValueError, match="does not match the namespace"):
        bare.apply(A | {"metadata": {"name": "a", "namespace": "default"}}, namespace="kube-public")


@pytest.mark.parametrize(
    ("name", "command"), [("Chart.yaml", "helm template"), ("kustomization.yaml", "kubectl kustomize")]
)
def test_a_folder_that_has_to_be_rendered(fake_cluster, tmp_path, name, command):
    (tmp_path / name).write_text("resources: []")
    with pytest.raises(ValueError, match=f"has to be rendered first: {command} .*--load -"):
        fake_cluster.apply(tmp_path)
