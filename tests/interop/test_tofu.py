"""OpenTofu's `kubernetes_manifest`, which plans by OpenAPI v2."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from conformance import tools

TOFU = tools.Package("opentofu", "1.11.5", ("tofu",))
PROVIDER = tools.Package("terraform-provider-kubernetes", "3.1.0", ())
WIDGETS = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {size: {type: integer}, colour: {type: string, default: red}}}
"""


@pytest.mark.timeout(600)
def test_apply_plan_again_and_destroy(fake_cluster, tmp_path):
    tools.install(TOFU)
    tools.install(PROVIDER)
    shutil.copy(Path(__file__).with_name("tofu") / "main.tf", tmp_path)
    fake_cluster.apply(WIDGETS)

    def tofu(*arguments):
        variables = os.environ | {"TF_VAR_kubeconfig": str(fake_cluster.kubeconfig), "HOME": str(tmp_path)}
        subprocess.run([tools.BIN / "tofu", *arguments, "-no-color"], cwd=tmp_path, env=variables, check=True)

    tofu("fmt", "-check")
    tofu("init", f"-plugin-dir={PROVIDER.prefix / 'plugins'}")
    tofu("apply", "-auto-approve")
    assert fake_cluster.get("deployment/web")["status"]["readyReplicas"] == 1
    assert fake_cluster.get("widget/first")["spec"] == {"size": 2, "colour": "red"}
    tofu("plan", "-detailed-exitcode")  # which fails unless the plan is empty
    tofu("destroy", "-auto-approve")
    assert fake_cluster.list("deployments") == fake_cluster.list("widgets") == []
