import assert from "node:assert";
import test from "node:test";
import { CoreV1Api, KubeConfig } from "@kubernetes/client-node";

const config = new KubeConfig();
config.loadFromDefault();
const core = config.makeApiClient(CoreV1Api);

test("a name is taken only once", async () => {
  const request = { namespace: "default", body: { metadata: { name: "a" } } };
  await core.createNamespacedConfigMap(request);
  await assert.rejects(core.createNamespacedConfigMap(request), { code: 409 });
});
