"""Each Python client does the same day's work, on a built-in and on a custom kind."""

import asyncio

import pytest

from tests.clients.shop import WIDGETS, behavior, deployment, widget

LOG = "listening on 8080"
LABEL = {"metadata": {"labels": {"tier": "front"}}}
MERGE_PATCH = "application/merge-patch+json"


@pytest.fixture
def cluster(fake_cluster):
    fake_cluster.apply([WIDGETS, behavior("talks", {"image": "shop:*"}, logs=f"{LOG}\n"), deployment("talker")])
    return fake_cluster


@pytest.fixture
def pod_name(cluster):
    return cluster.list("pods")[0]["metadata"]["name"]


@pytest.fixture(params=[deployment, widget])
def manifest(request):
    return request.param()


def resized(manifest, replicas):
    return manifest | {"spec": manifest["spec"] | {"replicas": replicas}}


def stored(cluster, manifest):
    return cluster.get(f"{manifest['kind']}/web")


def appliers(cluster, manifest):
    entries = stored(cluster, manifest)["metadata"]["managedFields"]
    return [entry["manager"] for entry in entries if entry["operation"] == "Apply"]


def test_the_dynamic_client(cluster, manifest, pod_name, tmp_path):
    from kubernetes.dynamic import DynamicClient, exceptions

    client = DynamicClient(cluster.api_client(), cache_file=str(tmp_path / "cache"))
    kind = client.resources.get(api_version=manifest["apiVersion"], kind=manifest["kind"])
    web = {"name": "web", "namespace": "default"}

    created = kind.create(manifest, namespace="default")
    assert kind.get(**web).metadata.uid == created.metadata.uid
    kind.patch(LABEL, content_type=MERGE_PATCH, **web)
    assert [each.metadata.name for each in kind.get(label_selector="tier=front").items] == ["web"]
    events = kind.watch(resource_version=created.metadata.resourceVersion, timeout=30, **web)
    assert next(event["type"] for event in events if event["object"].metadata.labels) == "MODIFIED"

    with pytest.raises(exceptions.ConflictError):
        kind.server_side_apply(resized(manifest, 2), field_manager="mine", **web)
    kind.server_side_apply(resized(manifest, 2), field_manager="mine", force_conflicts=True, **web)
    assert appliers(cluster, manifest) == ["mine"]
    kind.subresources["scale"].patch({"spec": {"replicas": 3}}, content_type=MERGE_PATCH, **web)
    assert stored(cluster, manifest)["spec"]["replicas"] == 3

    logs = client.resources.get(api_version="v1", kind="Pod").subresources["log"]
    assert logs.get(name=pod_name, namespace="default").strip() == LOG
    kind.delete(**web)
    with pytest.raises(exceptions.NotFoundError):
        kind.get(**web)


def test_kr8s(cluster, manifest, pod_name):
    import kr8s
    from kr8s.objects import Deployment, Pod, new_class

    api = kr8s.api(kubeconfig=str(cluster.kubeconfig))
    custom = new_class("Widget", "example.com/v1", asyncio=False, scalable=True, scalable_spec="replicas")
    kind = Deployment if manifest["kind"] == "Deployment" else custom
    assert api.version()["minor"] == "34"
    assert manifest["kind"] in {each["kind"] for each in api.api_resources()}

    web = kind(manifest, api=api)
    web.create()
    assert kind.get("web", api=api).metadata.uid == web.metadata.uid
    web.patch(LABEL)
    assert [each.name for each in api.get(kind.plural, label_selector="tier=front")] == ["web"]
    change, seen = next(api.watch(kind.plural, label_selector="tier=front"))
    assert (change, seen.name) == ("ADDED", "web")

    web.scale(3)
    assert stored(cluster, manifest)["spec"]["replicas"] == 3
    assert list(Pod.get(pod_name, api=api).logs()) == [LOG]
    web.delete()
    assert not web.exists()


def test_lightkube(cluster, manifest, pod_name):
    from lightkube import ApiError, Client, KubeConfig, codecs, generic_resource
    from lightkube.types import PatchType

    client = Client(KubeConfig.from_file(cluster.kubeconfig), trust_env=False)
    generic_resource.load_in_cluster_generic_resources(client)
    created = client.create(codecs.from_dict(manifest))
    kind = type(created)

    assert client.get(kind, "web").metadata.uid == created.metadata.uid
    client.patch(kind, "web", LABEL, patch_type=PatchType.MERGE)
    assert [each.metadata.name for each in client.list(kind, labels={"tier": "front"}, chunk_size=1)] == ["web"]
    events = client.watch(kind, resource_version=created.metadata.resourceVersion)
    assert next(change for change, seen in events if seen.metadata.labels) == "MODIFIED"

    wanted = codecs.from_dict(resized(manifest, 2))
    with pytest.raises(ApiError, match="Apply failed with 1 conflict"):
        client.apply(wanted, field_manager="mine")
    client.apply(wanted, field_manager="mine", force=True)
    assert appliers(cluster, manifest) == ["mine"]
    client.patch(kind.Scale, "web", {"spec": {"replicas": 3}}, patch_type=PatchType.MERGE)
    assert stored(cluster, manifest)["spec"]["replicas"] == 3

    assert list(client.log(pod_name, newlines=False)) == [LOG]
    client.delete(kind, "web")
    with pytest.raises(ApiError, match="not found"):
        client.get(kind, "web")


def test_kubernetes_asyncio(cluster, manifest, pod_name):
    from kubernetes_asyncio import client, config, watch

    group, plural = manifest["apiVersion"].partition("/")[0], f"{manifest['kind'].lower()}s"

    async def work(api):
        # Typed methods for a built-in kind, and those for any custom object otherwise.
        built_in = group == "apps"
        methods = client.AppsV1Api(api) if built_in else client.CustomObjectsApi(api)
        noun = "namespaced_deployment" if built_in else "namespaced_custom_object"
        where = {"namespace": "default"} | ({} if built_in else {"group": group, "version": "v1", "plural": plural})

        async def call(verb, suffix="", **arguments):
            return api.sanitize_for_serialization(
                await getattr(methods, f"{verb}_{noun}{suffix}")(**where, **arguments)
            )

        assert group in {each.name for each in (await client.ApisApi(api).get_api_versions()).groups}
        created = (await call("create", body=manifest))["metadata"]
        read = "read" if built_in else "get"
        assert (await call(read, name="web"))["metadata"]["uid"] == created["uid"]
        await call("patch", name="web", body=LABEL, _content_type=MERGE_PATCH)
        assert len((await call("list", label_selector="tier=front"))["items"]) == 1
        since = {"resource_version": created["resourceVersion"], "label_selector": "tier=front"}
        async with watch.Watch().stream(getattr(methods, f"list_{noun}"), **where, **since) as events:
            assert (await anext(events))["type"] == "ADDED"

        apply = {"field_manager": "mine", "force": True, "_content_type": "application/apply-patch+yaml"}
        await call("patch", name="web", body=resized(manifest, 2), **apply)
        assert appliers(cluster, manifest) == ["mine"]
        await call("patch", "_scale", name="web", body={"spec": {"replicas": 3}}, _content_type=MERGE_PATCH)
        assert stored(cluster, manifest)["spec"]["replicas"] == 3

        assert (await client.CoreV1Api(api).read_namespaced_pod_log(pod_name, "default")).strip() == LOG
        await call("delete", name="web")
        with pytest.raises(client.ApiException, match="404"):
            await call(read, name="web")

    async def main():
        async with await config.new_client_from_config(str(cluster.kubeconfig), persist_config=False) as api:
            await work(api)

    asyncio.run(main())
