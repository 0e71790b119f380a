"""Checks a cluster's address. It connects to nothing and looks up no name."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from skills_eval.model.errors import InputError


def is_protected(address: str) -> bool:
    """Tells whether what is sent to this address is encrypted, or stays on the machine."""
    parts = urlsplit(address)
    if parts.scheme == "tls" or parts.hostname == "localhost":
        return True
    with suppress(ValueError):
        return ip_address(parts.hostname or "").is_loopback
    return False


def checked_address(given: str) -> str:
    """Returns the address with its scheme. Raises InputError unless it is sound and protected."""
    address = ""
    with suppress(ValueError):
        parts = urlsplit(given.strip() if "://" in given else f"tcp://{given.strip()}")
        extras = parts.path.strip("/") or parts.query or "@" in parts.netloc
        if parts.scheme in ("tcp", "tls") and parts.hostname and parts.port and not extras:
            address = f"{parts.scheme}://{parts.netloc}"
    if not address:
        raise InputError(
            "--cluster takes the address of a Dask scheduler. Write it like "
            "tcp://127.0.0.1:8786 or tls://HOST:8786."
        )
    if not is_protected(address):
        raise InputError(
            f"--cluster {address} is beyond this machine and has no TLS, so others could read the "
            "agent's files and forge results. Give the cluster certificates and use tls://."
        )
    return address
