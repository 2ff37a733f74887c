"""Invalid BuildConfigs. The messages are those in OpenShift's source; recording 21 has six more from a real server."""

from tests.openshift.test_builds import API, config

IMAGE = {"kind": "DockerImage", "name": "base:1"}
VOLUME = {"name": "keys", "source": {"type": "Secret", "secret": {"secretName": "keys"}}}
VOLUME["mounts"] = [{"destinationPath": "/keys"}]


def copied(**path):
    return {"source": {"images": [{"from": IMAGE, "paths": [{"sourcePath": "/a", "destinationDir": "b"} | path]}]}}


def docker(**settings):
    return {"strategy": {"dockerStrategy": settings}}


def volume(**changes):
    return docker(volumes=[VOLUME | changes])


def mounted(path):
    return volume(mounts=[{"destinationPath": path}])


def secret(name="keys", **more):
    return {"source": {"secrets": [{"secret": {"name": name}, **more}]}}


def labels(*names):
    return {"output": {"imageLabels": [{"name": name} for name in names]}}


INVALID = [
    (secret(destinationDir="/etc"), "secrets[0].destinationDir", "the destinationDir has to be relative path"),
    (secret(destinationDir="a/../../b"), "secrets[0].destinationDir", "destination dir cannot start with '..'"),
    (secret("Keys"), "secrets[0].secret", "must be valid secret name"),
    ({"source": {"configMaps": [{"configMap": {"name": "A"}}]}}, "configMap", "must be valid configMap name"),
    (copied(sourcePath="a"), "paths[0].sourcePath", "must be an absolute path"),
    (copied(destinationDir="/b"), "paths[0].destinationDir", "must be a relative path"),
    (copied(destinationDir="../b"), "paths[0].destinationDir", "destination dir cannot start with '..'"),
    ({"source": {"images": [{"from": IMAGE, "as": ["a", "a"]}]}}, "images[0].as[1]", 'Duplicate value: "a"'),
    ({"source": {"contextDir": "../up"}}, "contextDir", "context dir must not be a relative path"),
    ({"source": {"sourceSecret": {}}}, "sourceSecret.name", "Required value"),
    ({"source": {"git": None, "binary": {"asFile": "a/b"}}}, "asFile", "must be a valid POSIX filename"),
    ({"source": {"git": {"httpProxy": "some!@#$%^&*()url"}}}, "git.httpproxy", 'invalid URL escape "%^&"'),
    ({"source": {"git": {"httpsProxy": "http://proxy/%zz"}}}, "git.httpsproxy", 'invalid URL escape "%zz"'),
    ({"source": {"git": {"httpsProxy": "http://pro xy/%zz"}}}, "git.httpsproxy", 'invalid character " " in host name'),
    ({"source": {"git": {"uri": "https://host:port/a"}}}, "git.uri", 'invalid port ":port" after host'),
    (labels("a", "a"), "imageLabels[1].name", "duplicate name"),
    (labels(""), "imageLabels[0].name", "Required value"),
    (docker(imageOptimizationPolicy="Fast"), "imageOptimizationPolicy", "'SkipLayers', or 'SkipLayersAndWarn'"),
    (docker(dockerfilePath="/Dockerfile"), "dockerfilePath", "must be a relative path within your source location"),
    (docker(env=[{"name": ""}]), "env[0].name", "Required value"),
    (volume(name=""), "volumes[0].name", "Required value"),
    (volume(source={"type": "Secret"}), "volumes[0].source", "must specify one volume source"),
    (volume(source=VOLUME["source"] | {"type": "CSI"}), "source.type", "source type and specified type must match"),
    (volume(mounts=[]), "volumes[0].mounts", "must supply at least one mount"),
    (mounted("keys"), "mounts[0].destinationPath", "must be an absolute path"),
    (mounted("/a:b"), "mounts[0].destinationPath", "must not contain ':'"),
    ({"nodeSelector": {"a b": "c"}}, "nodeSelector[a b]", "must be a valid node selector"),
    ({"postCommit": {"script": "a", "command": ["b"]}}, "postCommit", "cannot use command and script together"),
]
VALID = [secret(destinationDir="a/../b"), copied(), volume(), {"source": {"git": {"httpProxy": "proxy.test:3128"}}}]


def test_each_fault_is_named(http):
    for changes, field, ending in INVALID:
        reply = http.send("POST", f"{API}/buildconfigs?dryRun=All", config(**changes))
        assert reply.code == 422, changes
        [cause] = reply.body["details"]["causes"]
        assert cause["field"].endswith(field) and cause["message"].endswith(ending), cause


def test_their_valid_neighbours_pass(http):
    for changes in VALID:
        assert http.send("POST", f"{API}/buildconfigs?dryRun=All", config(**changes)).code == 201, changes
