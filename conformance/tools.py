"""The real programs that the tests drive, installed from conda-forge into `.tools/`.

`python -m conformance.tools` installs whatever is missing. Tests call `require("kubectl")`.
"""

import asyncio
import fcntl
import functools
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

HOME = Path(__file__).resolve().parent.parent / ".tools"
BIN = HOME / "bin"


@dataclass(frozen=True)
class Package:
    """A conda-forge package. Each has a prefix of its own, so that two versions of one program can coexist."""

    name: str
    version: str
    programs: tuple[str, ...]
    suffixes: tuple[str, ...] = ("",)  # a program has a link in BIN for each, added to its name

    @property
    def prefix(self) -> Path:
        return HOME / f"{self.name}-{self.version}"

    @property
    def links(self) -> dict[str, Path]:
        return {name + suffix: self.prefix / "bin" / name for name in self.programs for suffix in self.suffixes}

    def is_installed(self) -> bool:
        return (self.prefix / "conda-meta").exists() and all(
            target.exists() and (BIN / name).resolve() == target.resolve() for name, target in self.links.items()
        )


PACKAGES = (
    Package("kubernetes-client", "1.34.3", ("kubectl",)),
    Package("kubernetes-client", "1.17.5", ("kubectl",), suffixes=("-1.17",)),
    Package("kubernetes-server", "1.34.3", ("kube-apiserver", "kube-controller-manager", "kube-scheduler")),
    Package("openshift-cli", "4.20.2", ("oc",)),
    Package("kubernetes-helm", "4.2.0", ("helm",), suffixes=("", "-4")),
    Package("kubernetes-helm", "3.19.0", ("helm",), suffixes=("-3",)),
    Package("etcd", "3.4.16", ("etcd",)),
)


class Unavailable(Exception):
    """conda-forge has no build of a package for this platform."""


def require(name: str) -> Path:
    """The path of a program in BIN, installed if need be.

    Where this platform has no build of it, the calling test is skipped, or under CI=true fails.
    """
    if problem := _provide(name):
        if os.environ.get("CI") == "true" or "pytest" not in sys.modules:
            raise Unavailable(problem)
        import pytest

        pytest.skip(f"NOT TESTED: {problem}")
    return BIN / name


@functools.cache
def _provide(name: str) -> str | None:
    """Install the package that holds a program, and return the reason if there is none."""
    package = next((package for package in PACKAGES if name in package.links), None)
    if package is None:
        raise LookupError(f"no package in conformance.tools.PACKAGES provides {name!r}")
    try:
        install(package)
    except Unavailable as error:
        return str(error)
    return None


def install(package: Package) -> None:
    if package.is_installed():
        return
    BIN.mkdir(parents=True, exist_ok=True)
    with open(HOME / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # parallel test workers may all ask at once
        if package.is_installed():
            return
        print(f"installing {package.name} {package.version}", file=sys.stderr, flush=True)
        shutil.rmtree(package.prefix, ignore_errors=True)  # what an interrupted run left
        asyncio.run(_download(package))
        for name, target in package.links.items():
            (BIN / name).unlink(missing_ok=True)
            (BIN / name).symlink_to(os.path.relpath(target, BIN))


async def _download(package: Package) -> None:
    import rattler
    from rattler.exceptions import SolverError

    spec = f"{package.name}=={package.version}"
    try:
        records = await rattler.solve(["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect())
    except SolverError as error:
        raise Unavailable(f"conda-forge has no {spec} for this platform: {error}") from error
    await rattler.install(records, package.prefix, show_progress=False)


def main() -> int:
    missing = False
    for package in PACKAGES:
        try:
            install(package)
        except Unavailable as error:
            print(f"warning: {error}", file=sys.stderr)
            missing = True
    return int(missing and os.environ.get("CI") == "true")


if __name__ == "__main__":
    sys.exit(main())
