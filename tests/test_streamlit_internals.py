"""The private behaviour of Streamlit that the workshop relies on."""

import sys
from pathlib import Path

import streamlit

from benchmarks.harness import serving
from benchmarks.visitor import Visitor
from tests.helpers import eventually
from tests.test_layout import imports
from treegrowth import places
from treegrowth.ui import streamlit_internals

PROBE = """
import streamlit as st
from treegrowth.ui.streamlit_internals import is_connected, tab_id

tabs = st.cache_resource(lambda: {})()
tabs[tab_id()] = None
st.markdown(f"connected: {[is_connected(tab) for tab in tabs]}")
"""


def test_no_other_module_imports_streamlits_insides():
    private = ("streamlit.runtime", "streamlit.web", "streamlit.navigation", "streamlit.elements", "streamlit.proto")
    paths = [places.ROOT / "app.py", *places.ROOT.glob("pages/*.py"), *places.ROOT.glob("treegrowth/**/*.py")]
    users = {path.name for path in paths if any(name.startswith(private) for name in imports(path))}
    assert users == {"streamlit_internals.py"}


def test_tabs_are_told_apart_and_a_closed_one_is_known_to_be_gone(tmp_path):
    (tmp_path / "probe.py").write_text(PROBE)
    code = "import sys; from treegrowth.ui.streamlit_internals import run_command; run_command(*sys.argv[1:])"
    command = [sys.executable, "-c", code, "run", str(tmp_path / "probe.py"), "--server.headless=true", "--server.port"]
    with serving(command) as server, Visitor(server.url) as staying:
        assert "connected: [True]" in staying.open("").text
        with Visitor(server.url) as leaving:
            assert "connected: [True, True]" in leaving.open("").text
        eventually(lambda: "connected: [True, False]" in staying.open("").text)
    assert streamlit_internals.tab_id() is None


def test_a_key_becomes_a_class_as_in_streamlits_own_script():
    scripts = Path(streamlit.__file__).parent.glob("static/static/js/*.js")
    rule = ".trim().replaceAll(/[^a-zA-Z0-9_-]/g,`-`)"
    assert any("`st-key-`" in text and rule in text for text in (path.read_text("utf-8") for path in scripts))
    assert streamlit_internals.css_class(" my tree_1.é ") == "st-key-my-tree_1--"


def test_plotlys_script_is_found_so_that_browsers_can_fetch_it_early():
    [script] = streamlit_internals.plotly_scripts()
    assert "window.Plotly=" in (Path(streamlit.__file__).with_name("static") / script).read_text("utf-8")
