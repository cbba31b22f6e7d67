"""The files and variables that send a client through the proxy and make it trust our certificate."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path, PurePath

import certifi
from filelock import FileLock

from soundstage_certs.files import replace_file

PROXY_VARIABLES = (
    "HTTPS_PROXY",
    "https_proxy",
    "HTTP_PROXY",
    "http_proxy",
    "ALL_PROXY",
    "all_proxy",
    "SLACK_MCP_PROXY",
)
BUNDLE_VARIABLES = (
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "HTTPLIB2_CA_CERTS",
    "NODE_EXTRA_CA_CERTS",
    "GIT_SSL_CAINFO",
)
_SHIMS = Path(__file__).with_name("shims")
_PLAIN_PATH = re.compile(r"[\w/.-]+")
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", re.DOTALL)


def client_variables(proxy_url: str, folder: PurePath, inherited: Mapping[str, str]) -> dict[str, str]:
    """What to set, on top of the `inherited` variables, for a client that finds its files in `folder`."""
    preload = str(folder / "preload.cjs")
    # Without quotes where it can be, because `docker run --env-file` and dotenv files read them differently.
    require = f"--require={preload if _PLAIN_PATH.fullmatch(preload) else json.dumps(preload, ensure_ascii=False)}"
    return {
        **dict.fromkeys(PROXY_VARIABLES, proxy_url),
        # An inherited exception could name a vendor's host.
        **dict.fromkeys(("NO_PROXY", "no_proxy"), ""),
        **dict.fromkeys(BUNDLE_VARIABLES, str(folder / "bundle.pem")),
        "WGETRC": str(folder / "wgetrc"),
        "NODE_USE_ENV_PROXY": "1",
        "NODE_OPTIONS": " ".join(filter(None, (require, inherited.get("NODE_OPTIONS")))),
        "PYTHONPATH": os.pathsep.join(filter(None, (str(folder / "python"), inherited.get("PYTHONPATH")))),
    }


def cached_client_files(root: Path, ca_pem: str, inherited: Mapping[str, str], seen_at: PurePath | None = None) -> Path:
    """A folder under `root` with the clients' files. Processes that need the same files share it."""
    files = _client_files(ca_pem, inherited)
    folder = root.absolute() / hashlib.sha256(b"".join((*files.values(), bytes(seen_at or b"")))).hexdigest()[:16]
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(root / "lock"):
        _write(folder, files, seen_at or folder)
    return folder


def write_client_files(folder: Path, ca_pem: str, inherited: Mapping[str, str], seen_at: PurePath | None) -> None:
    _write(folder, _client_files(ca_pem, inherited), seen_at or folder.absolute())


def _client_files(ca_pem: str, inherited: Mapping[str, str]) -> dict[str, bytes]:
    return {
        "bundle.pem": _trust_bundle(ca_pem, inherited),
        "preload.cjs": (_SHIMS / "preload.cjs").read_bytes(),
        "python/sitecustomize.py": (_SHIMS / "sitecustomize.py").read_bytes(),
        # Without PySocks, httplib2 silently ignores the proxy. The client's Python may not be ours.
        "python/socks.py": Path(str(distribution("PySocks").locate_file("socks.py"))).read_bytes(),
    }


def _trust_bundle(ca_pem: str, inherited: Mapping[str, str]) -> bytes:
    """The public roots, any that the user added with SSL_CERT_FILE, and ours. Allowed hosts need the first two."""
    files = Path(certifi.where()), Path(inherited.get("SSL_CERT_FILE", ""))
    pems = b"".join(path.read_bytes() for path in files if path.is_file()) + ca_pem.encode()
    return b"\n".join(dict.fromkeys(_CERTIFICATE.findall(pems))) + b"\n"


def _write(folder: Path, files: Mapping[str, bytes], seen_at: PurePath) -> None:
    """None of it is secret, and the sandbox's user may not be ours, so anyone can read it."""
    for inner in (folder, folder / "python"):
        if not inner.exists():
            inner.mkdir(parents=True)
            inner.chmod(0o755)
    for name, data in {**files, "wgetrc": b"ca_certificate=%b\n" % bytes(seen_at / "bundle.pem")}.items():
        path = folder / name
        if not path.exists() or path.read_bytes() != data:
            replace_file(path, data, 0o644)
