"""A quicker start for a process that does nothing but serve a cluster."""

import os


def import_aiohttp() -> None:
    """On import it parses the host's root certificates, a tenth of start-up, into defaults that a cluster never uses.

    Here it finds none. Calls to webhooks have contexts of their own, which read the roots when they need them.
    """
    chosen = os.environ.get("SSL_CERT_FILE")
    os.environ["SSL_CERT_FILE"] = os.devnull
    try:
        import aiohttp  # noqa: F401
    finally:
        if chosen is None:
            del os.environ["SSL_CERT_FILE"]
        else:
            os.environ["SSL_CERT_FILE"] = chosen
