"""The addresses by which phones reach this machine, and a certificate for them."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from railqa import InputError, StorageError

# Apple's systems refuse a certificate that lasts over 825 days.
_VALID_DAYS = 800
_RENEW_AFTER_DAYS = 700


def own_names(host: str, given: Sequence[str]) -> list[str]:
    """The given names, then the addresses listened on."""
    import ifaddr

    names = list(given)
    if host in ("0.0.0.0", "::"):
        addresses = [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4]
        names += sorted(map(str, addresses), key=lambda address: address.startswith(("127.", "169.254.")))
    else:
        names.append(host)
    return list(dict.fromkeys(name.lower() for name in names))


def generated_certificate(home: Path, names: Sequence[str]) -> Path:
    """One PEM file with the key. Phones accept it once, so it is kept until it is old or lacks a name."""
    import trustme

    path, listing = home / "https" / "server.pem", home / "https" / "names.txt"
    own = socket.gethostname().lower()
    wanted = {*names, "localhost", *([own] if own.isascii() else [])}
    now = datetime.now(UTC)
    with suppress(OSError):
        fresh = now.timestamp() - path.stat().st_mtime < _RENEW_AFTER_DAYS * 86_400
        if fresh and wanted <= set(listing.read_text("utf-8").split()):
            return path
    # The authority's key is thrown away, so trusting it trusts this one certificate only.
    authority = trustme.CA(organization_name="RailQA")
    try:
        issued = authority.issue_cert(
            *sorted(wanted),
            organization_name="RailQA",
            not_before=now - timedelta(1),
            not_after=now + timedelta(_VALID_DAYS),
        )
    except ValueError as error:
        raise InputError(f"--name 应是域名或 IP 地址，不带 https:// 和端口（{error}）。") from error
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        issued.private_key_and_cert_chain_pem.write_to_path(path)
        authority.cert_pem.write_to_path(path.with_name("railqa.crt"))
        listing.write_text("\n".join(sorted(wanted)), "utf-8")
    except OSError as error:
        raise StorageError(f"无法把证书写入 {path.parent}（{error.strerror}）。请检查权限。") from error
    return path
