"""Finds the way to a URL that the environment asks for: its proxy, and the trusted certificates."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pycurl

_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


def is_local(url: str) -> bool:
    return bool(_LOOPBACK.fullmatch(urlsplit(url).hostname or ""))


def _proxy_for(url: str) -> str:
    """Returns the environment's proxy for the URL. libcurl itself ignores HTTP_PROXY."""
    if is_local(url):
        return ""
    from urllib.request import getproxies, proxy_bypass

    parts, proxies = urlsplit(url), getproxies()
    if proxy_bypass(parts.netloc.rpartition("@")[2]):
        return ""
    return proxies.get(parts.scheme) or proxies.get("all", "")


def _trust() -> dict[int, Any]:
    """Returns options that trust what the environment names, and by default certifi's list."""
    import certifi

    named = [os.environ.get(name) for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")]
    names = [*named, os.environ.get("SSL_CERT_FILE"), None if any(named) else certifi.where()]
    paths = [Path(name) for name in dict.fromkeys(names) if name]
    options: dict[int, Any] = {}
    if bundle := b"\n".join(path.read_bytes() for path in paths if not path.is_dir()):
        options |= dict.fromkeys((pycurl.CAINFO_BLOB, pycurl.PROXY_CAINFO_BLOB), bundle)
    folders = [*map(str, filter(Path.is_dir, paths)), os.environ.get("SSL_CERT_DIR")]
    if search_path := os.pathsep.join(filter(None, folders)):
        options |= dict.fromkeys((pycurl.CAPATH, pycurl.PROXY_CAPATH), search_path)
    return options


def route_options(url: str) -> dict[int, Any]:
    """Returns libcurl's options for reaching the URL. Raises OSError for a missing certificate."""
    proxy = _proxy_for(url)
    secure = "https" in (urlsplit(url).scheme, proxy.partition(":")[0])
    return {pycurl.PROXY: proxy} | (_trust() if secure else {})
