"""Keeps a service that calls strangers' URLs away from its own network."""

import socket
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address, ip_network

from scenes.base.errors import InputError

GLOBAL_UNICAST_V6 = ip_network("2000::/3")  # leaves out the mapped, compatible and NAT64 forms of IPv4


class UnknownHostError(InputError):
    pass


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address) and (address not in GLOBAL_UNICAST_V6 or address.sixtofour):
        return False
    return address.is_global and not address.is_multicast


@dataclass(frozen=True)
class AddressGuard:
    allowed_hosts: Collection[str] = ()
    resolver: Callable[[str], Sequence[str]] = resolve

    def allows(self, host: str) -> bool:
        return host.lower() in {allowed.strip(" []").lower() for allowed in self.allowed_hosts}

    def addresses(self, host: str) -> list[str]:
        """The host's checked addresses.

        Connect to one of these, because a second look-up could give another.
        """
        try:
            found = list(dict.fromkeys(self.resolver(host)))
        except (OSError, UnicodeError):
            raise UnknownHostError(f"The host name {host} could not be found.") from None
        if not self.allows(host) and not all(map(is_public, found)):
            raise InputError(
                f"{host} is a private or loopback address, which this site does not call unless its "
                "operator lists the host in SCOUT_ALLOWED_ENDPOINT_HOSTS. "
                "`scout submit --relay` reaches a model on your own network."
            )
        return found
