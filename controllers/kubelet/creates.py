"""Makes the objects that a PodBehavior's `creates` lists, with the rights of the pod's service account."""

from collections.abc import Iterable

from fakeapi.meta.errors import ApiError
from fakeapi.meta.identity import account_user
from fakeapi.meta.objects import Obj, copy, name_of, namespace_of
from fakeapi.rest.authorizer import Attributes
from fakeapi.runtime.context import Context


async def create_all(context: Context, pod: Obj, manifests: Iterable[Obj]) -> str:
    """Returns why an object was refused, or nothing. A new object needs `create`, and another `patch` or `update`."""
    api = context.client(account_user(namespace_of(pod), pod["spec"].get("serviceAccountName", "default")), "creates")
    for manifest in map(copy, manifests):
        if (resource := api.resources.of_kind(manifest["apiVersion"], manifest["kind"])) is None:
            return f'no matches for kind "{manifest["kind"]}" in version "{manifest["apiVersion"]}"'
        namespace = str(manifest["metadata"].setdefault("namespace", namespace_of(pod))) * resource.namespaced
        if not resource.namespaced:
            del manifest["metadata"]["namespace"]
        wanted = Attributes("create", resource.group, resource.plural, namespace=namespace)
        if api.find(resource, (namespace, name_of(manifest))) is not None:
            wanted = wanted._replace(verb="update", name=name_of(manifest))
            wanted = wanted if api.may(wanted) else wanted._replace(verb="patch")
        try:
            api.require(wanted)
            await api.apply(resource, manifest)
        except ApiError as error:
            return str(error)
    return ""
