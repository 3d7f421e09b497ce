"""The address at which this machine is known on its local network."""

import socket
from ipaddress import IPv4Address, IPv4Network

from rulekit.errors import RulekitError

# In the order in which a home network is likely to have them.
_PRIVATE = [IPv4Network(block) for block in ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12")]
# How the interfaces of containers, virtual machines and tunnels are named. No phone is on those.
_VIRTUAL = ("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vmware", "vbox", "virtualbox", "tun", "utun", "wg")


def local_addresses() -> list[str]:
    """The private addresses of the interfaces that are up, the likeliest first. Nothing is sent to find them."""
    import psutil

    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    ranked = [
        (name.lower().startswith(_VIRTUAL), rank, each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        for rank, block in enumerate(_PRIVATE)
        if name in up and each.family == socket.AF_INET and IPv4Address(each.address) in block
    ]
    return [address for _, _, address in sorted(ranked)]


def address_for_guests(given: str | None) -> str:
    """A public address is never chosen unasked, as the whole internet could reach it."""
    if given is None:
        if addresses := local_addresses():
            return addresses[0]
        raise RulekitError("This machine is on no local network. Join one, or name its address with --address.")
    try:
        address = IPv4Address(given)
    except ValueError:
        raise RulekitError(f"`{given[:80]}` is not an address. Write one such as 192.168.1.20.") from None
    if address.is_unspecified or address.is_multicast:
        raise RulekitError(f"A link cannot lead to {address}. Name the address that your friends can reach.")
    return str(address)
