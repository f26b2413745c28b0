"""Where this server can be reached."""

import ipaddress
import os
import platform
import re
import socket
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import streamlit as st

EVERYWHERE = ("0.0.0.0", "::")
_CONTAINER_MARKS = (Path("/.dockerenv"), Path("/run/.containerenv"))
_INTERFACES = Path("/sys/class/net")
_LEADS_TO_CONTAINERS = re.compile(r"docker|br-|veth|virbr|podman|cni|lx[cd]br|vEthernet \((WSL|Default Switch|nat)")
_SELDOM_THE_ROOM = re.compile(r"^(u?tun|tap|wg|ppp|zt|bridge)|vpn|vmnet|vbox|virtualbox|tailscale", re.IGNORECASE)

given_url: str | None = None
"""What `serve --url` said, which comes before anything that is found out here."""


def _listening_on() -> str:
    return st.get_option("server.address") or EVERYWHERE[0]


def _means_this_machine(host: str) -> bool:
    try:
        return host in EVERYWHERE or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


def is_open_to_others() -> bool:
    """Whether the server listens beyond loopback."""
    return _listening_on() in EVERYWHERE or not _means_this_machine(_listening_on())


def is_in_container() -> bool:
    """Whether this runs under Docker, Podman, Kubernetes or WSL, where it cannot know its address in the room."""
    return (
        any(mark.exists() for mark in _CONTAINER_MARKS)
        or "KUBERNETES_SERVICE_HOST" in os.environ
        or "microsoft-standard" in platform.release()
    )


def _own_addresses() -> dict[str, str]:
    """Each IPv4 address of this machine, with the name of its interface."""
    links = psutil.net_if_stats()
    return {
        address.address: name
        for name, addresses in psutil.net_if_addrs().items()
        for address in addresses
        if address.family == socket.AF_INET and name in links and links[name].isup
        if not ((ip := ipaddress.ip_address(address.address)).is_loopback or ip.is_link_local)
    }


def _is_for_containers(host: str) -> bool:
    if (interface := _own_addresses().get(host)) is None:
        return False
    # A container that shares its host's network sees the real network cards.
    is_virtual = is_in_container() and not (_INTERFACES / interface / "device").exists()
    return is_virtual or bool(_LEADS_TO_CONTAINERS.match(interface))


def room_hosts() -> list[str]:
    """What other machines may call this one, the likeliest first; perhaps nothing. Nothing is sent to find out."""
    if _listening_on() not in EVERYWHERE:
        hosts = [_listening_on()]
    else:
        own = {} if is_in_container() else _own_addresses()
        hosts = sorted(own, key=lambda host: (bool(_SELDOM_THE_ROOM.search(own[host])), host))
    return [host for host in hosts if not _is_for_containers(host)]


def _url(host: str) -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    name = f"[{host}]" if ":" in host else host
    return f"{scheme}://{name}:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath')}".rstrip("/")


def own_url() -> str:
    """The address for a browser on this machine."""
    return _url("127.0.0.1" if _listening_on() in EVERYWHERE else _listening_on())


def room_urls() -> list[str]:
    """The addresses for learners, as far as they are known with no browser to ask."""
    if given_url:
        return [given_url]
    return [_url(host) for host in room_hosts()] if is_open_to_others() else []


def _browser_url() -> str:
    here = urlsplit(st.context.url or own_url())
    return f"{here.scheme}://{here.netloc}/{st.get_option('server.baseUrlPath')}".rstrip("/")


def join_urls() -> list[str]:
    """The addresses for learners, if any. This browser's is right behind a proxy too, unless it works only here."""
    host = urlsplit(_browser_url()).hostname or ""
    if given_url or _means_this_machine(host) or _is_for_containers(host):
        return room_urls()
    return [_browser_url()]


def link_url() -> str:
    """How a shared link begins. With no address for others, it at least opens on this machine."""
    return (join_urls() or [_browser_url()])[0]


def why_no_address() -> str:
    """What to do when there is no address to give to learners."""
    if not is_open_to_others():
        return "Only this machine can open the workshop. For a room, start it with `./run serve --host 0.0.0.0`."
    cause = "runs in a container or WSL" if is_in_container() else "found no network"
    return (
        f"The workshop {cause}, so it does not know which address learners can reach. Open it by your computer's "
        "address on the room's network, or start it with `serve --url http://ADDRESS:PORT`."
    )


def send_without_delay() -> None:
    """Streamlit's listening socket leaves Nagle's algorithm on, which holds the end of each answer back by 40 ms."""
    for listening in psutil.Process().net_connections("tcp"):
        if listening.laddr.port == st.get_option("server.port") and listening.fd >= 0:
            with socket.fromfd(listening.fd, listening.family, listening.type) as same:
                same.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
