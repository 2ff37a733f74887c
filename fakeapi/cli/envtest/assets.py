"""`fakeapi envtest`: writes the folder that KUBEBUILDER_ASSETS names."""

import hashlib
import os
import shlex
import shutil
import sys
from pathlib import Path

from fakeapi.cluster import files

from ..failure import Failure

# envtest asks each program for its flags before it starts it. The shell answers, which spares a start of Python.
_ANSWER_HELP = 'case "$1" in --help) echo "A stand-in from fakeapi. See: fakeapi envtest --help"; exit 0;; esac'
_NO_KUBECTL = 'echo "kubectl was not on PATH when fakeapi envtest made this folder" >&2; exit 127'


def print_folder(*, controllers: bool) -> None:
    """The folder is named after its content, so each Python environment has its own, and go test's cache stays true."""
    scripts = _scripts(controllers=controllers)
    digest = hashlib.sha256(os.fsencode(repr(scripts))).hexdigest()[:12]
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "fakeapi", f"envtest-{digest}").absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, script in scripts.items():
            if not os.access(folder / name, os.X_OK):
                files.write(folder / name, os.fsencode(f"#!/bin/sh\n{script}\n"), durable=False)
                (folder / name).chmod(0o755)
    except OSError as error:
        raise Failure(f"cannot write {folder}: {error.strerror or error}; set XDG_CACHE_HOME") from None
    print(folder)


def _scripts(*, controllers: bool) -> dict[str, str]:
    def becoming(*command: str) -> str:
        return f'exec {shlex.join(command)} "$@"'

    api_server = sys.executable, "-P", "-m", f"{__package__}.apiserver", *["--fakeapi-controllers"] * controllers
    etcd = sys.executable, "-I", "-S", str(Path(__file__).with_name("etcd.py"))
    kubectl = shutil.which("kubectl")
    return {
        "kube-apiserver": f"{_ANSWER_HELP}\n{becoming(*api_server)}",
        "etcd": f"{_ANSWER_HELP}\n{becoming(*etcd)}",
        "kubectl": becoming(os.path.abspath(kubectl)) if kubectl else _NO_KUBECTL,
    }
