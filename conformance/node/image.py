"""The only image of the real node: Debian's static busybox, as an archive that containerd imports."""

import hashlib
import io
import subprocess
import tarfile
from pathlib import Path

import orjson

BUSYBOX = Path("/bin/busybox")


def _tar(files: dict[str, bytes], folders: tuple[str, ...] = (), links: tuple[str, ...] = ()) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for kind, names in ((tarfile.DIRTYPE, folders), (tarfile.REGTYPE, files), (tarfile.SYMTYPE, links)):
            for name in names:
                member, data = tarfile.TarInfo(name), files.get(name, b"")
                member.type, member.size, member.mode = kind, len(data), 0o1777 if name == "tmp" else 0o755
                member.linkname = "busybox" if kind == tarfile.SYMTYPE else ""
                archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def archive() -> bytes:
    """Holds `busybox:1`, `busybox:2` and the sandbox image `pause:1`."""
    applets = set(subprocess.check_output([BUSYBOX, "--list"], text=True).split()) - {"busybox"}
    layer = _tar(
        {
            "bin/busybox": BUSYBOX.read_bytes(),
            "etc/passwd": b"root:x:0:0::/root:/bin/sh\n",
            "etc/group": b"root:x:0:\n",
        },
        ("bin", "etc", "root", "tmp"),
        tuple(f"bin/{name}" for name in sorted(applets)),
    )
    root = {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]}
    files, manifest = {"layer.tar": layer}, []
    for name, tags, command in (("busybox", ("1", "2"), ["sh"]), ("pause", ("1",), ["sleep", "inf"])):
        config = {
            "architecture": "amd64",
            "os": "linux",
            "config": {"Env": ["PATH=/bin"], "Cmd": command},
            "rootfs": root,
        }
        files[f"{name}.json"] = orjson.dumps(config)
        manifest.append(
            {"Config": f"{name}.json", "RepoTags": [f"{name}:{tag}" for tag in tags], "Layers": ["layer.tar"]}
        )
    return _tar(files | {"manifest.json": orjson.dumps(manifest)})
