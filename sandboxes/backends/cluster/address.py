"""Which addresses may be dialled. No name is looked up to decide."""

import ipaddress
import re

from ...git.process import one_line
from ...refusal import Refusal

_ADDRESS = re.compile(
    r"(?:(?P<scheme>tcp|tls)://)?(?P<host>[a-z0-9_.-]{1,253}|\[[0-9a-f:.]{2,45}\])(?::(?P<port>[0-9]{1,5}))?/?"
)
_USUAL_PORT = 8786


def vet(address: str) -> str:
    """The address in full. Raises Refusal unless it is on loopback or uses TLS."""
    parts = _ADDRESS.fullmatch(address.strip().lower())
    port = int(parts["port"] or _USUAL_PORT) if parts else 0
    if not parts or not 0 < port < 2**16:
        raise Refusal(
            f"{one_line(address)!r} is not a Dask address; write tls://HOST:PORT, or tcp://127.0.0.1:PORT."
        )
    scheme, host = parts["scheme"] or "tcp", parts["host"]
    if scheme != "tls" and not _is_loopback(host):
        raise Refusal(
            f"{one_line(address)} is not on loopback, so it requires TLS; "
            "start the cluster with certificates, and use its tls:// address."
        )
    return f"{scheme}://{host}:{port}"


def uses_tls(address: str) -> bool:
    return address.startswith("tls://")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
