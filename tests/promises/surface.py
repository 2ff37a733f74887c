"""Lists all that a user's program can rest on, one fact a line: `python -m tests.promises.surface`.

When a release is made, add the new lines to released.txt. A line of that file is never changed or removed.
"""

import contextlib
import inspect
import io
import re
import typing
from importlib.metadata import entry_points

import fakeapi
from conformance.client import Connection, Server
from fakeapi.cli import main


def facts():
    with (
        fakeapi.Cluster() as cluster,
        contextlib.closing(Connection(Server.from_kubeconfig(cluster.kubeconfig))) as http,
    ):
        return {*_python(cluster), *_command_line(), *_pytest(), *_routes(http), *_kinds(http), *_controllers()}


def _python(cluster):
    yield from (f"export {name}" for name in fakeapi.__all__ if getattr(fakeapi, name))
    classes = {getattr(fakeapi, name) for name in fakeapi.__all__}
    handles = cluster.pod_behavior(), cluster.fault(status=500, name="none"), cluster.controller("limits", print)
    classes |= {type(each) for each in (*handles, cluster.on_exec(print), cluster.clock, cluster.requests)}
    classes.add(type(fakeapi.AsyncCluster().clock))
    for kind in classes - {fakeapi.Snapshot}:  # the fields of a Snapshot are internal
        yield from _members(kind)
    for kind in (fakeapi.Cluster, fakeapi.AsyncCluster, fakeapi.ExecResult, fakeapi.ApiError):
        yield from _parameters(kind.__name__, kind.__init__)
    yield from (f"member ApiError.{name}" for name in vars(fakeapi.ApiError(404, "NotFound", "gone")))


def _members(kind):
    inherited = {*dir(list), *dir(Exception)} - vars(kind).keys()
    for name in {*dir(kind), *getattr(kind, "__annotations__", ())} - inherited:
        if not name.startswith("_"):
            yield f"member {kind.__name__}.{name}"
            if inspect.isfunction(method := getattr(kind, name, None)):
                yield from _parameters(f"{kind.__name__}.{name}", method)


def _parameters(owner, function):
    for place, parameter in enumerate(list(inspect.signature(function).parameters.values())[1:]):
        if parameter.kind is parameter.VAR_KEYWORD:
            [keywords] = typing.get_args(parameter.annotation)
            yield from (f"keyword {owner}({name})" for name in keywords.__annotations__)
        elif parameter.kind is parameter.KEYWORD_ONLY:
            yield f"keyword {owner}({parameter.name})"
        else:
            yield f"argument {owner}({place}: {parameter.name})"
        if parameter.default is not parameter.empty:
            yield f"default {owner}({parameter.name}={parameter.default!r})"


def _help(*command):
    with contextlib.redirect_stdout(text := io.StringIO()), contextlib.suppress(SystemExit):
        main([*command, "--help"])
    return text.getvalue()


def _command_line():
    for command in ("", *re.findall(r"(?m)^    (\w+) ", _help())):
        options = re.findall(r"(?m)^  (-.*?)(?:  |$)", _help(*command.split()))
        for flag in re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]*", " ".join(options)):
            yield " ".join(["flag fakeapi", *command.split(), flag])


def _pytest():
    [plugin] = entry_points(group="pytest11", name="fakeapi")
    found = [f"plugin {plugin.value}"]

    class Parser:
        def getgroup(self, name):
            return self

        def addoption(self, flag, **details):
            found.append(f"flag pytest {flag}")

        def addini(self, name, meaning, **details):
            found.append(f"ini {name}")

    plugin.load().pytest_addoption(Parser())
    return found + [f"fixture {name}" for name in vars(plugin.load()) if name.endswith("fake_cluster")]


def _routes(http):
    for route in re.findall(r"/fakeapi/v1/\w+", http.send("GET", "/fakeapi/v1/").body["message"]):
        methods = re.search(r"takes (.*), not", http.send("OPTIONS", route).body["message"])[1]
        yield from (f"route {method} {route}" for method in methods.split(" or "))


def _kinds(http):
    schemas = http.call("GET", "/openapi/v3/apis/fakeapi.test/v1")["components"]["schemas"]

    def fields(path, schema):
        [schema] = schema.get("allOf", [schema])
        if "$ref" in schema:
            name = schema["$ref"].rpartition("/")[2]
            schema = schemas[name] if "fakeapi" in name else {}
        yield f"field {path} {schema.get('type', '')}".strip()
        for name, part in schema.get("properties", {}).items():
            yield from fields(f"{path}.{name}", part)
        if "items" in schema:
            yield from fields(f"{path}[]", schema["items"])

    for resource in http.call("GET", "/apis/fakeapi.test/v1")["resources"]:
        yield from (f"resource {resource['name']} {verb}" for verb in resource["verbs"])
        yield from fields(resource["kind"], schemas[f"test.fakeapi.v1.{resource['kind']}"])


def _controllers():
    try:
        with fakeapi.Cluster(disable_controller="?"):
            return []
    except ValueError as error:
        return [f"controller {name}" for name in str(error).partition("there are: ")[2].split(", ")]


if __name__ == "__main__":
    print("\n".join(sorted(facts())))
