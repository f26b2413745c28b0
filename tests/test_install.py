"""The other ways to start: a wheel, and `streamlit run`."""

import json
import os
import subprocess
import sys

import psutil

from benchmarks.harness import serving
from benchmarks.visitor import Visitor
from treegrowth import places
from treegrowth.lesson import outline


def test_a_wheel_runs_the_app_and_a_fit_outside_the_checkout(home, tmp_path):
    site = tmp_path / "site"
    for words in (
        ["hatchling", "build", "--target", "wheel", "--directory", tmp_path],
        [
            "pip",
            "install",
            "--no-deps",
            "--no-index",
            "--find-links",
            tmp_path,
            "--target",
            site,
            "treegrowth",
        ],
    ):
        subprocess.run([sys.executable, "-m", *words], cwd=places.ROOT, check=True, capture_output=True)
    treegrowth, environment = (
        str(site / "bin" / "treegrowth"),
        {"PYTHONPATH": str(site), "TREEGROWTH_DATA": str(tmp_path)},
    )
    words = ["fit", "homogeneous-linear", "--data", "practice", "--first", "22", "--json"]
    fit = subprocess.check_output([treegrowth, *words], cwd=tmp_path, env=os.environ | environment)
    assert json.loads(fit)["trees"] == 18
    command = [treegrowth, "--no-browser", "--port"]
    with serving(command, tmp_path, environment=environment) as server, Visitor(server.url) as visitor:
        assert visitor.open("forest").of_kind("imgs")
        assert visitor.whole_page(visitor.open("one-rate")).of_kind("plotly_chart")


def test_streamlit_run_serves_a_deep_link_on_loopback_without_real_data(home, tmp_path):
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true", "--server.port"]
    with serving(command, environment={"TREEGROWTH_DATA": str(tmp_path)}) as server, Visitor(server.url) as visitor:
        assert visitor.open("tape").of_kind("heading")[0].body == outline.step("tape").question
        assert any("To get Stand AV06" in text.body for text in visitor.open("").of_kind("markdown"))
        connections = psutil.Process(server.process.pid).net_connections()
        assert {c.laddr.ip for c in connections if c.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
