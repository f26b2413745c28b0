"""Where this server can be reached."""

import ipaddress
import socket
from urllib.parse import urlsplit

import psutil
import streamlit as st

EVERYWHERE = ("0.0.0.0", "::")
_THIS_MACHINE = ("127.0.0.1", "localhost", "::1")


def _listening_on() -> str:
    return st.get_option("server.address") or EVERYWHERE[0]


def is_open_to_others() -> bool:
    return _listening_on() not in _THIS_MACHINE


def room_hosts() -> list[str]:
    """What other machines may call this one, the likeliest first. Nothing is sent to find out."""
    if _listening_on() not in EVERYWHERE:
        return [_listening_on()]
    links = psutil.net_if_stats()
    found = [
        (name.startswith(("docker", "br-", "veth", "virbr", "vmnet", "utun", "tun")), address.address)
        for name, addresses in psutil.net_if_addrs().items()
        for address in addresses
        if address.family == socket.AF_INET and name in links and links[name].isup
        if not ((ip := ipaddress.ip_address(address.address)).is_loopback or ip.is_link_local)
    ]
    return [host for _, host in sorted(found)] or [socket.gethostname()]


def url(host: str) -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    name = f"[{host}]" if ":" in host else host
    return f"{scheme}://{name}:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath')}".rstrip("/")


def own_url() -> str:
    return url(_THIS_MACHINE[0] if _listening_on() in EVERYWHERE else _listening_on())


def join_urls() -> list[str]:
    """The address in this browser, which is right behind a proxy too, unless it works only on this machine."""
    here = urlsplit(st.context.url or own_url())
    if here.hostname in _THIS_MACHINE and is_open_to_others():
        return [url(host) for host in room_hosts()]
    return [f"{here.scheme}://{here.netloc}/{st.get_option('server.baseUrlPath')}".rstrip("/")]


def send_without_delay() -> None:
    """Streamlit's listening socket leaves Nagle's algorithm on, which holds the end of each answer back by 40 ms."""
    for listening in psutil.Process().net_connections("tcp"):
        if listening.laddr.port == st.get_option("server.port") and listening.fd >= 0:
            with socket.fromfd(listening.fd, listening.family, listening.type) as same:
                same.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
