"""Starting Streamlit in this process."""

from streamlit.web import cli

from treegrowth import places
from treegrowth.ui.workshop import workshop


def launch(options: list[str]) -> None:
    # Here, a bad setting or an unwritable folder is refused in one sentence; inside the server it would not be.
    workshop()
    cli.main(["run", str(places.ROOT / "app.py"), *options], prog_name="streamlit")
