"""The full names of images, as a container runtime completes them."""


def qualified(image: str) -> tuple[str, str]:
    """Returns the registry and the rest."""
    host, slash, rest = image.partition("/")
    if not slash or not ("." in host or ":" in host or host == "localhost" or host != host.lower()):
        host, rest = "docker.io", image
    return host, f"library/{rest}" if host == "docker.io" and "/" not in rest else rest


def full_name(image: str) -> str:
    """`nginx` is `docker.io/library/nginx:latest`."""
    image = "/".join(qualified(image))
    return image if ":" in image.rpartition("/")[2] else f"{image}:latest"


def repository(image: str) -> str:
    """`nginx:1.29` is in `docker.io/library/nginx`."""
    return full_name(image.partition("@")[0]).rpartition(":")[0]
