"""A name server that gives the gateway's address for every name. A hosts file could not cover `*.example.com`."""

import asyncio
from typing import Any, cast

TTL_SECONDS = 3600


class Resolver(asyncio.DatagramProtocol):
    """It asks no other server, so a query carries nothing out."""

    def __init__(self, gateway_address: str) -> None:
        self._gateway_address = gateway_address

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.DatagramTransport, transport)

    def datagram_received(self, data: bytes, sender: Any) -> None:
        # dnspython is slow to import, and clients that use the proxy look up no name.
        from dns import exception, message, rdatatype, rrset

        try:
            reply = message.make_response(message.from_wire(data), recursion_available=True)
        except exception.DNSException:
            return
        for question in reply.question[:1]:
            if question.rdtype == rdatatype.A:
                reply.answer.append(rrset.from_text(question.name, TTL_SECONDS, "IN", "A", self._gateway_address))
        self._transport.sendto(reply.to_wire(), sender)
