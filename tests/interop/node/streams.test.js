import assert from "node:assert";
import { PassThrough } from "node:stream";
import test from "node:test";
import * as k8s from "@kubernetes/client-node";

const config = new k8s.KubeConfig();
config.loadFromDefault();
const core = config.makeApiClient(k8s.CoreV1Api);
const namespace = "default";

test("an informer sees a pod start, and exec runs in it", async () => {
  const list = () => core.listNamespacedPod({ namespace });
  const informer = k8s.makeInformer(config, `/api/v1/namespaces/${namespace}/pods`, list);
  const running = new Promise((resolve) => informer.on("change", (pod) => pod.status.phase === "Running" && resolve()));
  await informer.start();
  const spec = { containers: [{ name: "web", image: "shop:1" }] };
  await k8s.KubernetesObjectApi.makeApiClient(config).create({ apiVersion: "v1", kind: "Pod", metadata: { name: "web" }, spec });
  await running;
  await informer.stop();

  const output = new PassThrough();
  const status = await new Promise((resolve, reject) =>
    new k8s.Exec(config).exec(namespace, "web", "web", ["echo", "hello"], output, null, null, false, resolve).catch(reject),
  );
  assert.deepEqual([status.status, String(output.read())], ["Success", "hello\n"]);
});
