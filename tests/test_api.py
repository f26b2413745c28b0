"""`import treegrowth as tg`, and the options that the command shares with it."""

import json
import re
import subprocess
import sys

import nbformat
import pandas as pd
import plotly.graph_objects as go
import psutil
import pytest
from nbclient import NotebookClient

import treegrowth as tg
from tests.helpers import alive, eventually, run_here, samplers
from treegrowth import places
from treegrowth.api import console, fitting
from treegrowth.api.describing import describe
from treegrowth.data.cleaning import Rules
from treegrowth.data.own import OWN
from treegrowth.fitting.options import with_options
from treegrowth.fitting.request import request_for
from treegrowth.fitting.snippets import python_lines
from treegrowth.fitting.spec import FitSpec
from treegrowth.lab.starters import STARTERS
from treegrowth.posterior import stan_code

pytestmark = pytest.mark.usefixtures("commands_share_the_fitter")
SHORT = {"chains": 2, "warmup": 150, "draws": 150}
LINES = stan_code.source("lab/lines.stan")


def described(model, data=None, **options):
    return describe(model, data, options, lambda *notes: None)


def giants(trees=25):
    """Tree n grows by n/5 cm a year, from a size that the lesson's priors rule out."""
    rows = [(n, 2000 + t, 300 + n / 5 * t + 0.05 * (-1) ** t) for n in range(1, trees + 1) for t in range(6)]
    return pd.DataFrame(rows, columns=["tree", "year", "dbh_cm"])


def test_importing_the_package_and_its_command_loads_no_heavy_library():
    code = "import sys, treegrowth.cli; print({'numpy', 'pandas', 'plotly', 'distributed'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_all_the_trees_of_a_data_frame_are_fitted(capsys):
    fit = tg.fit("heterogeneous-linear", giants(), drop=3, **SHORT)
    assert len(fit.trees) == 24 and "3" not in fit.trees.index and fit.problem_trees == []
    assert fit.summary().loc["beta[25]", "mean"] == pytest.approx(5, abs=0.05)
    assert fit.draws()["beta[25]"].mean() == pytest.approx(5, abs=0.05) and len(fit.draws()) == 300
    assert "To suit these trees" in capsys.readouterr().err
    fit.summary().drop("sigma", inplace=True)
    assert "sigma" in fit.summary().index


def test_a_data_frame_reads_as_its_file_does(tmp_path):
    table = giants(4)
    table.to_csv(tmp_path / "trees.csv", index=False)
    wide = table.pivot(index="tree", columns="year", values="dbh_cm")
    forms = [tmp_path / "trees.csv", table, table.astype(float), table.set_index(["tree", "year"]), table[::-1]]
    assert len({described("gompertz", form, units="cm").key for form in [*forms, wide, tg.read(table)]}) == 1
    assert tg.check(table).summary == (4, 24, 2000, 2005, pytest.approx(table.dbh_cm.sum()))


def test_the_command_and_the_function_make_the_same_fit(fit_json, practice):
    species, plot = practice.species[0], practice.plots[0]
    words = f"--data practice --species {species} --plot {plot} --prior growth_rate=0.05 --chains 2 --draws 150"
    said = fit_json("homogeneous-linear", *words.split())
    options = {"species": species, "plot": plot, "chains": 2, "draws": 150}
    fit = tg.fit("homogeneous-linear", "practice", prior={"growth_rate": 0.05}, **options)
    assert fit.cached and said["verdict"] == fit.verdict and said["trees"] == len(fit.trees)
    visits = practice.visits[practice.visits.tree_id.isin(fit.trees.index)]
    assert (set(visits.species), set(visits["plot"])) == ({species}, {plot})
    unrestrained = tg.fit("homogeneous-linear", "practice", **options)
    assert said["parameters"]["beta"]["mean"] < unrestrained.summary().loc["beta", "q05"]


def test_a_new_field_needs_nothing_in_the_api():
    class Taller(Rules):
        tallest: float = 0

    spec = FitSpec(model="gompertz", data="practice", selection=Taller())
    assert with_options(spec, {"tallest": 30}).selection.tallest == 30


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("gompertz --prior growth_rate", "takes NAME=VALUE"),
        ("gompertz --prior tree_sd_bound=1", "no prior 'tree_sd_bound'; it has diameter"),
        ("gompertz --prior growth_rate=fast", "growth_rate must be a number from"),
        ("gompertz --prior growth_rate=-1", "growth_rate must be a number from"),
        ("gompertz --species TSHE --species OAK", "no species 'OAK'"),
        ("gompertz --since 1990", "no option 'since'"),
        ("gompertz --rings cores.rwl", "for the ring and census models"),
        ("gompertz --starter lines", "for a .stan file"),
        ("rings --data practice-rings --noise student-t", "own observation errors"),
        ("rings --data practice-rings --plot LF1 --plot LF2", "Cannot set plot"),
        ("absent.stan", "Cannot read absent.stan"),
        ("broken.stan", "broken.stan, line 2"),
    ],
)
def test_a_bad_option_is_refused_by_name(words, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.stan").write_text("parameters { real x; }\nmodel { x ~ normal(y, 1); }")
    model, *options = words.split()
    with pytest.raises(SystemExit) as refusal:
        run_here("fit", model, "--data", "practice", *options)
    assert cause in refusal.value.code and "\n" not in refusal.value.code


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: tg.fit("gompertz", "practice", frist=22), "no option 'frist'; it has seed"),
        (lambda: tg.fit("gompertz", [1, 2]), "not int"),
        (lambda: tg.fit("gompertz", "practice", prior=3), "by name"),
        (lambda: tg.fit("gompertz", "practice", noise="loud"), "no noise 'loud'"),
        (lambda: tg.fit("rings", giants()), "need ring widths"),
        (lambda: tg.fit("rings", tg.read("practice")), "take rings"),
        (lambda: tg.read(giants(), unit="cm"), "no option 'unit'"),
        (lambda: tg.check(pd.DataFrame()), "DataFrame"),
    ],
)
def test_a_bad_argument_is_refused_by_name(call, cause):
    with pytest.raises(tg.Refusal, match=cause):
        call()


@pytest.mark.parametrize("name", [name for name, starter in STARTERS.items() if not starter.file])
def test_a_copy_of_a_model_finds_the_model_that_it_came_from(name, tmp_path):
    (tmp_path / "mine.stan").write_text(STARTERS[name].code)
    data = "practice-rings" if name == "rings" else "practice"
    assert described(tmp_path / "mine.stan", data, first=1 if name == "regression" else 6).spec.model == name


def test_a_stan_file_is_fitted(fit_json, tmp_path):
    (tmp_path / "mine.stan").write_text(LINES)
    giants(3).to_csv(tmp_path / "trees.csv", index=False)
    fit = fit_json(tmp_path / "mine.stan", "--data", tmp_path / "trees.csv", "--chains", 1)
    assert fit["parameters"]["beta[2]"]["mean"] == pytest.approx(0.4, abs=0.05)


@pytest.mark.parametrize(
    "fields",
    [
        {"model": "gompertz", "data": "practice"},
        {
            "model": "hierarchical",
            "data": "practice",
            "selection": {"first": 30, "species": ["TSHE"], "drop_dead": False, "hide_last_visits": True},
            "noise": "log-normal",
            "prior_values": {"relative_error": 0.02},
            "sampler": {"seed": 5, "target_acceptance": 0.95},
        },
        {"model": "regression", "data": "practice", "selection": {"only": "SIM-1-003"}},
        {"model": "gompertz", "data": "simulated", "selection": {"seed": 4, "trees": 5, "dropped": ["LAB-02"]}},
        {"model": "rings", "data": "practice-rings", "selection": {"since": 1990, "cored_only": True}},
        {"model": "census", "data": "practice-rings", "noise": "student-t"},
        {"model": "lines", "data": "practice", "code": LINES, "noise": "student-t", "prior_values": {"diameter": 99}},
        {"model": "gompertz", "data": f"{OWN}-1234", "selection": {"min_visits": 3}},
    ],
)
def test_the_python_lines_ask_for_the_very_same_fit(fields, tmp_path, monkeypatch, capsys):
    spec, asked = FitSpec(**fields), []
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.stan").write_text(spec.code)
    giants().to_csv("my_trees.csv", index=False)

    def stop_at_the_cache(request):
        asked.append(request.key)
        raise InterruptedError

    monkeypatch.setattr(fitting.shared_fitter().cache, "get", stop_at_the_cache)
    with pytest.raises(InterruptedError):
        exec(python_lines(spec))
    assert asked == [request_for(spec, lambda name: tg.read("my_trees.csv" if OWN in name else name)).key]


def test_every_plot_is_a_plotly_figure_that_can_be_edited():
    curve = tg.fit("heterogeneous-linear", "practice", first=6, **SHORT)
    rings = tg.fit("rings", "practice-rings", since=1990, first=8, **SHORT)
    figures = [tg.plot(giants()), tg.plot("practice", tree="SIM-1-003"), curve.plot(tree=[1, "SIM-1-003"])]
    for fit, kinds in ((curve, "fit residuals"), (rings, "biomass years increments diameters")):
        figures += [fit.plot(kind, tree) for kind in [*kinds.split(), "trace", "ess", "pairs"] for tree in (None, 2)]
    for figure in figures:
        assert type(figure) is go.Figure and figure.update_layout(title="Mine").data
    readings = tg.read("practice").record("SIM-1-003").diameter.dropna()
    assert list(curve.plot(tree="SIM-1-003").data[-1].y) == list(readings)
    with pytest.raises(tg.Refusal, match="no plot 'biomass'; choose from fit"):
        curve.plot("biomass")
    with pytest.raises(tg.Refusal, match="no tree 99"):
        curve.plot(tree=99)
    assert (rings.biomass().q05 < rings.biomass().q95).all()


def test_an_interrupt_stops_the_chains(monkeypatch):
    def interrupt(job, quiet):
        eventually(lambda: samplers(7301))
        raise KeyboardInterrupt

    monkeypatch.setattr(console, "wait_for", interrupt)
    with pytest.raises(KeyboardInterrupt):
        tg.fit("gompertz", "practice", first=22, seed=7301, draws=20_000)
    eventually(lambda: not samplers(7301) and not fitting.shared_fitter().queue.live(), 20)


SCRIPT = """
import json, psutil, sys, treegrowth as tg

print("started")
children = []
tg.fit("homogeneous-linear", data="practice", first=6, chains=1, draws=100, no_cache=True)
assert "distributed" not in sys.modules, "A small fit needs no cluster."
sys.modules["treegrowth.fitting.fitter"].MOST_NUMBERS_ON_THREADS = 0
for seed in (7302, 7303):
    tg.fit("homogeneous-linear", data="practice", first=6, chains=1, draws=100, seed=seed, no_cache=True)
    children.append([child.pid for child in psutil.Process().children()])
print(json.dumps([children, [child.pid for child in psutil.Process().children(recursive=True)]]))
"""


def test_a_script_needs_no_guard_reuses_its_workers_and_leaves_no_process(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    ran = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True, timeout=300)
    started, last = ran.stdout.splitlines()
    (first, second), family = json.loads(last)
    assert (started, ran.stderr, ran.returncode) == ("started", "", 0) and first == second and len(family) > 1
    eventually(lambda: not alive([each for each in psutil.process_iter() if each.pid in family]), 10)


def test_the_notebook_goes_from_a_table_to_tree_18(av06):
    notebook = nbformat.read(places.ROOT / "docs" / "tree_18.ipynb", 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    # A fit that is certainly not cached, to see its progress.
    notebook.cells.append(nbformat.v4.new_code_cell('tg.fit("gompertz", "practice", first=6, chains=1, no_cache=True)'))
    NotebookClient(notebook, timeout=600).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = "\n".join(output.get("data", {}).get("text/plain", "") for output in outputs)
    assert re.findall("Problem: (.*)", shown)[0] == "Tree 18 · AV06000100022" and "The fit is trustworthy" in shown
    assert sum("application/vnd.plotly.v1+json" in output.get("data", {}) for output in outputs) == 2
    assert any("\r" in output.get("text", "") for output in notebook.cells[-1].outputs)
