"""`treegrowth serve`"""

import argparse
import os
import re
import socket
import sys
from urllib.parse import urlsplit

from treegrowth.course.course import teach
from treegrowth.fitting.cluster import Invitation
from treegrowth.refusal import Refusal
from treegrowth.ui.addresses import EVERYWHERE
from treegrowth.ui.launch import launch


def _check_free(host: str, port: int) -> None:
    if not 0 < port < 65536:
        raise Refusal(f"The port must be between 1 and 65535, not {port}.")
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0].rstrip(".").lower()
        raise Refusal(f"Cannot listen on port {port} of {host}: {cause}.") from None


def _checked_url(text: str) -> str:
    try:
        parts = urlsplit(text)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole or re.search(r"\s", text):
        raise Refusal("--url needs a whole address, such as http://192.168.1.20:8501 or https://trees.example.org.")
    # The instructor's own link has the key after its question mark.
    if re.search("[?#@]", text):
        raise Refusal("--url is shown to every learner, so it cannot hold a key, a password or any of ? # @.")
    if parts.hostname in EVERYWHERE:
        raise Refusal(f"No learner can open {parts.hostname}: give --url this computer's address on their network.")
    return parts.geturl().rstrip("/")


def run(arguments: argparse.Namespace) -> None:
    """Start the workshop, once its ports are known to be free."""
    url = None if arguments.url is None else _checked_url(arguments.url)
    if arguments.course:
        from treegrowth.course.reading import read_course

        teach(read_course(arguments.course))
    for port in (arguments.port, arguments.worker_port):
        if port is not None:
            _check_free(arguments.host, port)
    options = ["--server.address", arguments.host]
    if url or arguments.host in EVERYWHERE:
        # Left without a name for this machine, Streamlit asks a web service for its address.
        options += ["--browser.serverAddress", urlsplit(url or "").hostname or socket.gethostname()]
    if arguments.port:
        options += ["--server.port", str(arguments.port)]
    has_screen = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    invitation = Invitation(arguments.host, arguments.worker_port) if arguments.worker_port else None
    launch(options, has_screen and not arguments.no_browser, invitation, url)
