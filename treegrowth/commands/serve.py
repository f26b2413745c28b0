"""`treegrowth serve`"""

import argparse
import os
import socket
import sys

from treegrowth.fitting.cluster import Invitation
from treegrowth.refusal import Refusal
from treegrowth.ui.launch import launch


def _check_free(host: str, port: int) -> None:
    if not 0 < port < 65536:
        raise Refusal(f"The port must be between 1 and 65535, not {port}.")
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise Refusal(f"Cannot listen on port {port} of {host}: {os.strerror(error.errno or 0).lower()}.") from None


def run(arguments: argparse.Namespace) -> None:
    """Start the workshop, once its ports are known to be free."""
    for port in (arguments.port, arguments.worker_port):
        if port is not None:
            _check_free(arguments.host, port)
    options = ["--server.address", arguments.host]
    if arguments.host in ("0.0.0.0", "::"):
        # Left without a name for this machine, Streamlit asks a web service for its address.
        options += ["--browser.serverAddress", socket.gethostname()]
    if arguments.port:
        options += ["--server.port", str(arguments.port)]
    has_screen = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    invitation = Invitation(arguments.host, arguments.worker_port) if arguments.worker_port else None
    launch(options, has_screen and not arguments.no_browser, invitation)
