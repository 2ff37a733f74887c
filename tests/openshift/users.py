"""The real `oc`, run as one user with a kubeconfig that it may rewrite."""

import os
import shlex
import shutil
import subprocess
from contextlib import closing

import yaml

from conformance.client import Connection, Server


class Session:
    def __init__(self, cluster, user, folder):
        self.cluster, self.folder = cluster, folder
        self._issued = cluster.kubeconfig_for(user=user)
        self.token = yaml.safe_load(self._issued.read_text())["users"][0]["user"]["token"]
        self.kubeconfig = shutil.copy(self._issued, folder / f"{user}.kubeconfig")

    def connection(self):
        return closing(Connection(Server.from_kubeconfig(self._issued)))

    def _run(self, command):
        self.cluster.settle()
        environment = {"KUBECONFIG": str(self.kubeconfig), "HOME": str(self.folder), "PATH": os.environ["PATH"]}
        words = ["oc", *shlex.split(command)]
        return subprocess.run(words, env=environment, input="", capture_output=True, text=True, timeout=60)

    def oc(self, command):
        done = self._run(command)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def refused(self, command, stream="stderr"):
        done = self._run(command)
        assert done.returncode != 0, done.stdout
        return getattr(done, stream).strip()
