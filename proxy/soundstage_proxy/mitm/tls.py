"""TLS towards the agent."""

from functools import lru_cache, partial
from typing import Any

from OpenSSL import SSL

from soundstage_certs.authority import Authority
from soundstage_replicas.wire.hosts import plain_host

PROTOCOLS = (b"h2", b"http/1.1")


def accept(authority: Authority, host: str, *, http2: bool = True) -> SSL.Connection:
    connection = SSL.Connection(_context(authority, plain_host(host), http2))
    connection.set_accept_state()
    return connection


@lru_cache(maxsize=256)
def _context(authority: Authority, host: str, http2: bool) -> SSL.Context:
    context = SSL.Context(SSL.TLS_SERVER_METHOD)
    context.set_min_proto_version(SSL.TLS1_2_VERSION)
    certificate, key = authority.issue(host)
    context.use_certificate(certificate)
    context.use_privatekey(key)
    context.set_alpn_select_callback(partial(_choose_protocol, PROTOCOLS if http2 else (b"http/1.1",)))
    return context


def _choose_protocol(spoken: tuple[bytes, ...], connection: SSL.Connection, offered: Any) -> Any:
    return next((protocol for protocol in offered if protocol in spoken), SSL.NO_OVERLAPPING_PROTOCOLS)
