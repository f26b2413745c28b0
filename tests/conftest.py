import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import psutil
import pytest
from hypothesis import settings

from benchmarks.harness import serving, use_fresh_home
from tests.helpers import alive, eventually, run_here
from treegrowth.data.cleaning import LESSON_RULES, clean
from treegrowth.data.site import load_site
from treegrowth.data.stand import load_stand
from treegrowth.engines import programs
from treegrowth.engines.reaper import kill_tree
from treegrowth.fitting.fitter import Fitter
from treegrowth.posterior import stan_code
from treegrowth.refusal import Refusal
from treegrowth.registry import ALL_MODELS

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
SLOW_FIXTURES = {"home", "url"}
"""Every test that runs Stan or a server uses one of these."""


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only tests that need no Stan or server, or are marked quick")


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        slow = [
            item for item in items if SLOW_FIXTURES & set(item.fixturenames) and not item.get_closest_marker("quick")
        ]
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if item not in slow]
    # The browser goes last, when most of its fits are cached: they run far slower beside it. Before it comes the lab,
    # whose programs have been compiling in the gaps.
    items.sort(key=lambda item: (item.path.parent.name == "browser", item.path.name == "test_lab.py"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("TREEGROWTH_TESTS_MUST_RUN"):
        report.outcome, report.longrepr = "failed", f"Skipped, which CI does not allow: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def home(request):
    """A home with CmdStan and the compiled programs. Its only fits are those in TREEGROWTH_TEST_FITS, if set."""
    with tempfile.TemporaryDirectory() as folder:
        use_fresh_home(Path(folder))
        if made := os.environ.get("TREEGROWTH_TEST_FITS"):
            Path(folder, "fits").symlink_to(Path(made).resolve())
        direct = any("direct" in item.name for item in request.session.items)
        files = (["state_space_direct.stan"] if direct else []) + [model.program for model in ALL_MODELS.values()]
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(programs.build, map(stan_code.source, dict.fromkeys(files))))
        wanted = any("lab" in item.fixturenames for item in request.session.items)
        in_the_gaps = subprocess.Popen(
            ["nice", "-n", "19", sys.executable, "-m", "tests.lab_programs"] if wanted else ["true"]
        )
        yield Path(folder)
        kill_tree(in_the_gaps.pid)
        in_the_gaps.wait()


@pytest.fixture(scope="session")
def fitter(home):
    with Fitter() as fitter:
        yield fitter


@pytest.fixture
def commands_share_the_fitter(fitter, monkeypatch):
    """A command of its own spends four seconds on starting workers."""
    monkeypatch.setattr("treegrowth.api.fitting.shared_fitter", lambda: fitter)
    monkeypatch.setattr("treegrowth.commands.prepare.Fitter", lambda: nullcontext(fitter))


@pytest.fixture
def fit_json(commands_share_the_fitter, capsys):
    def run(*words):
        capsys.readouterr()
        run_here("fit", *words, "--json")
        return json.loads(capsys.readouterr().out)

    return run


def _real(name, load):
    try:
        return load(name)
    except Refusal as refusal:
        pytest.skip(f"The real data is absent. {refusal}")


@pytest.fixture(scope="session")
def av06():
    return _real("av06", load_stand)


@pytest.fixture(scope="session")
def harvard():
    return _real("harvard", load_site)


def _beside_the_data(stand, name):
    folder = stand.source.folder.parents[1] / name
    if not folder.is_dir():
        pytest.skip(f"There is no {name}/ beside TREEGROWTH_DATA.")
    return folder


@pytest.fixture(scope="session")
def reference_folder(av06):
    return _beside_the_data(av06, "reference")


@pytest.fixture(scope="session")
def field_folder(av06):
    return _beside_the_data(av06, "field_files")


@pytest.fixture(scope="session")
def practice():
    return load_stand("practice")


@pytest.fixture(scope="session")
def trees(practice):
    return clean(practice, LESSON_RULES).trees


@pytest.fixture(scope="session")
def server(home, tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "log"
    with serving(log=log) as server:
        yield server
        family = psutil.Process(server.process.pid).children(recursive=True)
    eventually(lambda: not alive(family), 10)
    assert "Traceback" not in log.read_text()


@pytest.fixture(scope="session")
def key(server, home):
    return (home / "instructor.key").read_text().strip()
