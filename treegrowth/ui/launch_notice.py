"""What the person who starts the server is told."""

import threading
import webbrowser

from treegrowth.classroom.keys import spelled
from treegrowth.fitting import credentials
from treegrowth.fitting.cluster import Invitation
from treegrowth.ui import addresses


def announce(key: str, invitation: Invitation | None, opens_browser: bool) -> None:
    """Print the links and the key, and open the instructor's browser if asked."""
    own_link = f"{addresses.own_url()}/?key={spelled(key)}"
    lines = {"Your link (keep it to yourself)": own_link, "Instructor key": spelled(key)}
    if addresses.given_url or addresses.is_open_to_others():
        lines["Learners open"] = " or ".join(addresses.room_urls()) or f"not known. {addresses.why_no_address()}"
    if invitation:
        host = (addresses.room_hosts() or ["THIS-MACHINE"])[0]
        lines["Other machines run"] = f"treegrowth worker tls://{host}:{invitation.port}"
        lines["with --credentials, a copy of"] = str(credentials.file())
    print("\nTree Growth Workshop", *(f"  {name}: {value}" for name, value in lines.items()), "", sep="\n", flush=True)
    if opens_browser:
        threading.Thread(target=webbrowser.open, args=(own_link,), daemon=True).start()
