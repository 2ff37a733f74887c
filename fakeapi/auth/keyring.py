"""The secrets of one cluster. A server that only holds them and speaks TLS need not import `cryptography`."""

import ssl
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .jwt import SigningKey

_NO_CHECK_TIME = 0x200000
"""OpenSSL's flag to let an expired certificate through the handshake, so that its request can be answered with 401."""


@dataclass(repr=False, kw_only=True)
class Keyring:
    """Its fields are text, and are all that a later process needs to honour this cluster's kubeconfigs."""

    ca_certificate: str = ""
    serving_key_and_certificate: str = ""
    token: str = ""
    """The admin's."""
    signing_key: str = ""
    """Made on first use."""
    signer_certificate: str = ""
    """The CA of client certificates, which also signs CertificateSigningRequests."""
    signer_key: str = ""
    other_client_cas: str = ""
    """Further CAs whose client certificates are accepted. They are not saved."""

    @cached_property
    def for_tokens(self) -> "SigningKey":
        """Raises ValueError if there is a key that cannot be read."""
        from .jwt import SigningKey

        key = SigningKey(self.signing_key)
        self.signing_key = key.pem
        return key

    def ssl_context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.num_tickets = 0  # they slow each handshake, and Kubernetes' clients resume no session
        # Every client has this curve, and some would choose P-384, which takes twice as long.
        context.set_ecdh_curve("prime256v1")
        with tempfile.TemporaryDirectory() as folder:  # the ssl module loads keys only from files
            path = Path(folder, "serving.pem")
            path.write_text(self.serving_key_and_certificate)
            context.load_cert_chain(path)
        context.load_verify_locations(cadata=self.signer_certificate + self.other_client_cas)
        context.verify_mode = ssl.CERT_OPTIONAL
        context.verify_flags |= _NO_CHECK_TIME
        return context
