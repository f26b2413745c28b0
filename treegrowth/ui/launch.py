"""Starting Streamlit in this process."""

from treegrowth import places
from treegrowth.fitting.cluster import Invitation
from treegrowth.ui import addresses
from treegrowth.ui.streamlit_internals import run_command
from treegrowth.ui.workshop import workshop


def launch(options: list[str], opens_browser: bool, invitation: Invitation | None, url: str | None) -> None:
    """Run the server with these options of Streamlit's until it is stopped. `url` is the address for learners."""
    addresses.given_url = url
    # Here, a bad setting or an unwritable folder is refused in one sentence; inside the server it would not be.
    shared = workshop()
    shared.opens_browser, shared.fitter.invitation = opens_browser, invitation
    if invitation:
        shared.fitter.client()
    quietly = ["--server.headless", "true", "--logger.hideWelcomeMessage", "true"]
    run_command("run", str(places.ROOT / "app.py"), *options, *quietly)
