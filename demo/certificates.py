"""A made-up certificate authority, for the tests and the benchmarks. The demo itself needs none."""

import base64
import hashlib
import json
import ssl
from functools import lru_cache
from pathlib import Path

import trustme
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from demo.resolver import BROWSER_FLAG, SETTINGS


class Authority:
    def __init__(self) -> None:
        self._root = trustme.CA()
        # Servers send the issuer's certificate with their own, which lets Chromium trust them all by one key.
        self.issuer = self._root.create_child_ca()
        self._context_by_name = lru_cache(maxsize=1000)(self.context_for)

    def context_for(self, *hosts: str) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.issuer.issue_cert(*hosts).configure_cert(context)
        return context

    def context_for_any_name(self, address: str = "127.0.0.1") -> ssl.SSLContext:
        """It makes a certificate for the name that a client asks for. A client that names none gets the address's."""

        def choose(connection: ssl.SSLSocket | ssl.SSLObject, name: str | None, _: ssl.SSLContext) -> None:
            if name:
                connection.context = self._context_by_name(name)

        context = self.context_for(address)
        context.sni_callback = choose
        return context

    def environment(self, folder: Path, other_roots: bytes = b"") -> dict[str, str]:
        """Writes the root into the folder. Gives the variables that make a program trust it."""
        path = folder / "roots.pem"
        path.write_bytes(other_roots + self._root.cert_pem.bytes())
        return {"SSL_CERT_FILE": str(path)}

    @property
    def settings(self) -> dict[str, str]:
        """They point the crawler at the made-up sites, and make its browser trust them."""
        key = x509.load_pem_x509_certificate(self.issuer.cert_pem.bytes()).public_key()
        digest = hashlib.sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).digest()
        trust = f"--ignore-certificate-errors-spki-list={base64.b64encode(digest).decode()}"
        return SETTINGS | {"PLAYWRIGHT_LAUNCH_OPTIONS": json.dumps({"args": [BROWSER_FLAG, trust]})}
