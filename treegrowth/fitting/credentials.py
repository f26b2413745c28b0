"""The TLS key and certificate that a cluster's scheduler, workers and client all hold, as one PEM text."""

import time
from pathlib import Path
from typing import Any

from treegrowth import places

_RENEW_AFTER_SECONDS = 300 * 24 * 3600
"""Dask's certificates last a year."""
_CERTIFICATE = "-----BEGIN CERTIFICATE-----"


def file() -> Path:
    """Where the credentials are kept once other machines have been invited."""
    return places.records() / "worker.pem"


def new() -> str:
    """A fresh key and self-signed certificate."""
    from distributed import Security

    made = Security.temporary()
    return made.tls_client_key + made.tls_ca_file


def ensure() -> Path:
    """The file that invited workers need a copy of, made or renewed if need be."""
    if not file().exists() or time.time() - file().stat().st_mtime > _RENEW_AFTER_SECONDS:
        places.write_secret(file(), new())
    return file()


def security(pem: str) -> Any:
    """Dask's TLS settings, with this one key for the client, the scheduler and the workers."""
    from distributed import Security

    key, mark, rest = pem.partition(_CERTIFICATE)
    parts = {"key": key, "cert": mark + rest}
    roles = {f"tls_{role}_{part}": parts[part] for role in ("client", "scheduler", "worker") for part in parts}
    return Security(require_encryption=True, tls_ca_file=parts["cert"], **roles)
