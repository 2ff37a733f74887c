"""Upstream: pkg/build/apiserver/admission in openshift/openshift-apiserver."""

from contextlib import suppress
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from fakeapi.meta.objects import Obj, annotations_of, dig, name_of, without
from fakeapi.resources.core.secret import SECRETS
from fakeapi.resources.openshift.build.model import GROUP
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.interfaces import Admission, Call
from fakeapi.store import indexes

from ..errors import forbidden

_MATCH_URI = "build.openshift.io/source-secret-match-uri-"


def _essence(obj: Obj) -> Obj:
    return obj | {"metadata": without(obj["metadata"], "finalizers", "ownerReferences", "managedFields")}


class BuildByStrategy(Admission):
    """Each strategy takes a right of its own, as a Custom build runs any image in a privileged pod."""

    resources = (f"builds.{GROUP}", f"buildconfigs.{GROUP}")

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        strategy = new["spec"]["strategy"]
        is_optimized = dig(strategy, "dockerStrategy", "imageOptimizationPolicy", default="None") != "None"
        right = "optimizeddocker" if is_optimized else strategy["type"].lower()
        wanted = Attributes("create", GROUP, "builds", right, *call.key)
        if not call.registry.authorizer.decide(call.user, wanted).allowed and _essence(new) != (old and _essence(old)):
            raise forbidden(call, new, f"build strategy {strategy['type']} is not allowed")


def _matches(pattern: str, uri: str) -> bool:
    """A pattern is a URL with wildcards, such as `https://*.example.test/*`."""
    scheme, _, rest = pattern.partition("://")
    host, slash, path = rest.partition("/")
    with suppress(ValueError):
        url = urlsplit(uri)
        found = url.netloc.rpartition("@")[2]
        on_host = host in ("*", found) or (host.startswith("*.") and f".{found}".endswith(host[1:]))
        return bool(url.scheme) and scheme in ("*", url.scheme) and on_host and fnmatchcase(url.path, slash + path)
    return False


class BuildConfigSecretInjector(Admission):
    """A new BuildConfig gets the source secret whose annotation matches its repository best."""

    resources = (f"buildconfigs.{GROUP}",)
    operations = ("CREATE",)

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        source, listing = dig(draft, "spec", "source"), Attributes("list", "", "secrets", "", call.namespace)
        uri = dig(source, "git", "uri")
        if not uri or "sourceSecret" in source or not call.registry.authorizer.decide(call.user, listing).allowed:
            return
        unfit = "kubernetes.io/basic-auth" if uri.startswith("ssh:") else "kubernetes.io/ssh-auth"
        if found := [
            (len(pattern), name_of(secret))
            for secret in call.registry.table(SECRETS).lookup(indexes.by_namespace, call.namespace)
            for key, pattern in annotations_of(secret).items()
            if key.startswith(_MATCH_URI) and secret["type"] != unfit and _matches(pattern.strip(), uri)
        ]:
            source["sourceSecret"] = {"name": max(found)[1]}
