"""`treegrowth serve`"""

import argparse
import os
import socket
import sys

from treegrowth.refusal import Refusal
from treegrowth.ui.launch import launch


def run(arguments: argparse.Namespace) -> None:
    options = ["--server.address", arguments.host]
    if arguments.host in ("0.0.0.0", "::"):
        # Left without a name to print, Streamlit asks a web service for this machine's address.
        options += ["--browser.serverAddress", socket.gethostname()]
    if arguments.port is not None:
        if not 0 < arguments.port < 65536:
            raise Refusal(f"The port must be between 1 and 65535, not {arguments.port}.")
        options += ["--server.port", str(arguments.port)]
    has_screen = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    options += ["--server.headless", str(arguments.no_browser or not has_screen)]
    launch(options)
