"""What the addon needs of a server."""

from dataclasses import dataclass

from soundstage_certs.authority import Authority
from soundstage_proxy.mitm.streams import Streams
from soundstage_proxy.network.egress import Egress
from soundstage_replicas.runs.data_folder import Store


@dataclass(kw_only=True)
class ProxyState:
    store: Store
    authority: Authority
    egress: Egress
    streams: Streams
    proxy_address: tuple[str, int] = ("", 0)  # set once the proxy listens
