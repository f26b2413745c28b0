"""The lesson on uploads."""

import base64
import json
import re
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pyarrow
import pytest

from benchmarks.visitor import Visitor
from tests.helpers import HASTY, SAMPLES
from treegrowth import places
from treegrowth.classroom import transfer
from treegrowth.classroom.store import LearnerStore
from treegrowth.classroom.workspace import Workspace
from treegrowth.data.cleaning import LESSON_RULES, Rules
from treegrowth.data.own import Named, OwnSite, OwnTable
from treegrowth.data.reading.files import File
from treegrowth.data.reading.layout import propose
from treegrowth.data.reading.tables import read_table
from treegrowth.data.ring_records import Scope
from treegrowth.data.site import load_site
from treegrowth.data.stand import REAL
from treegrowth.fitting.request import request_for
from treegrowth.fitting.spec import FitSpec
from treegrowth.lesson import baseline, outline
from treegrowth.refusal import Refusal
from treegrowth.registry import ALL_MODELS

IDS = ["007", "=1+1", "**a**", "<b>x</b>"]
PRACTICE_RINGS = places.WORKSHOP_DATA / "practice-rings"


def giants(years):
    """Trunks of 300 cm that gain 5 cm a year, with text wherever it could do harm."""
    rng = np.random.default_rng(0)
    rows = [
        f"{tree},{year},{300 + 10 * n + (4 + n / 2) * (year - 2000) + rng.normal(0, 0.2):.1f},**a**,<b>x</b>,**a**"
        for n, tree in enumerate(IDS)
        for year in years
    ]
    return File("**a**.csv", "\n".join(["tree,year,dbh_cm,species,plot,notes", *rows]).encode())


def reading(file, with_years=True):
    return OwnTable(file=Named.of(file), layout=propose(read_table(file), with_years).replace(units="cm"))


@pytest.fixture
def learner(home, server, fitter):
    with closing(LearnerStore(home / "learners.sqlite")) as store, Visitor(server.url) as visitor:
        preparation = SimpleNamespace(present=set(), best=lambda real: "practice")
        workspace = Workspace(visitor.token, store, fitter, preparation)
        store.change(workspace.token, lambda old: old.replace(settings=dict.fromkeys(ALL_MODELS, HASTY)))
        yield workspace, visitor


def upload(workspace, file):
    workspace.keep_stand(reading(file), reading(file).stand(lambda digest: file.content), [file])


def shown(visitor, steps):
    """All that the pages say. Users' text must reach Markdown escaped, and Plotly without tags."""
    said = []
    for step in steps:
        for _, answer in visitor.every_view(step.path):
            markdown = [part.body for kind in ("markdown", "alert", "heading") for part in answer.of_kind(kind)]
            markdown += [widget.proto.label for widget in visitor.widgets if hasattr(widget.proto, "label")]
            markdown += [
                str(pyarrow.ipc.open_stream(t.arrow_data.data).read_all().to_pydict()) for t in answer.of_kind("table")
            ]
            assert not re.search(r"\*\*a\*\*|<b>x|\bnan\b", " ".join(markdown)), step.slug
            for chart in answer.of_kind("plotly_chart"):
                figure = json.loads(chart.spec)
                drawn = [figure["layout"], *({**trace, "customdata": None} for trace in figure["data"])]
                assert "<b>x" not in str(drawn), step.slug
            assert not [alert.body for alert in answer.of_kind("alert") if alert.title or "error:" in alert.icon]
            said.append(answer.text)
    return "\n".join(said)


def test_priors_are_widened_for_giants_and_left_alone_for_ordinary_trees(practice):
    file = giants([2000, 2005, 2010])
    stand = reading(file).stand(lambda digest: file.content)
    prior_values = baseline.propose_prior_values(stand)
    assert 400 < prior_values["diameter"] <= 1000 and 5.5 < prior_values["growth_rate"] <= 20
    assert baseline.propose_rules(stand) == Rules(first=None, min_visits=3)
    assert not {"diameter", "growth_rate"} & set(baseline.propose_prior_values(practice))
    assert baseline.propose_rules(practice) == LESSON_RULES


def test_every_page_runs_on_two_censuses_of_giants_whose_ids_stay_text(learner):
    workspace, visitor = learner
    upload(workspace, giants([2000, 2005]))
    workspace.store.change(workspace.token, lambda old: old.replace(focus="<b>x</b>"))
    assert "largest plausible diameter at" in visitor.open("your-data").text
    text = shown(visitor, [step for step in outline.STEPS if step.data == REAL and step.slug != "recovery"])
    assert "**2 measurements**" in text and "(<b>x</b>)" in text
    assert "<b>x</b>" not in workspace.report().split("<body>")[1]
    carried = base64.urlsafe_b64decode(workspace.link() + "==").decode()
    assert '"settings"' in carried and "<b>x" not in carried and "own" not in carried


def test_an_upload_is_private_travels_with_the_work_and_is_erased_with_it(learner, server, home):
    workspace, visitor = learner
    upload(workspace, file := giants([2000, 2004, 2008, 2012]))
    workspace.store.change(
        workspace.token, lambda old: old.replace(focus="007", rules={workspace.source(REAL).name: Rules(first=2)})
    )
    visitor.when_fitted(visitor.open("own-rates"))
    (past_fit,) = workspace.choices().past_fits
    assert workspace.fit_of(past_fit).summary["mean"]["beta[007]"] == pytest.approx(4, abs=0.1)
    shared = transfer.read_link(workspace.link())
    assert (shared.stand, shared.focus, shared.rules) == (None, None, {})

    other = Workspace("another browser", workspace.store, workspace.fitter, workspace.preparation)
    workspace.store.change(other.token, lambda old: old.replace(past_fits=(past_fit,)))
    with pytest.raises(Refusal):
        other.file(file.digest)
    assert other.fit_of(past_fit) is None
    workspace.store.begin(other.token, *transfer.read_work(workspace.export().encode())[:2])
    assert (
        other.choices() == workspace.choices()
        and other.stand(past_fit.spec.data).tree_ids == workspace.stand(past_fit.spec.data).tree_ids
    )

    cached = home / "fits" / f"{workspace.request(past_fit.spec).key}.npz"
    assert cached.exists()
    workspace.erase()
    other.erase()
    assert not cached.exists() and not any(b"007,2012" in each.read_bytes() for each in home.glob("learners.sqlite*"))


def test_rings_without_censuses_or_equations_say_what_is_missing_and_take_it(learner):
    workspace, visitor = learner
    cores = File.at(PRACTICE_RINGS / "cores.rwl")
    table = File("trees.csv", (PRACTICE_RINGS / "trees.csv").read_bytes().replace(b"QURU", b"**a**"))
    workspace.keep_site(OwnSite(rings=(Named.of(cores),), trees=reading(table, False)), [cores, table])
    assert "needs a record of the weather" in shown(visitor, [outline.step("rain")])
    steps = outline.RING_ROUTE
    text = shown(visitor, steps)
    assert "no censuses" in text and "the area of a plot and a biomass equation for **a**" in text
    visitor.set({"Area of each plot (ha)": "0.1257", "like_**a**": "Hickories", "Weigh with these": None})
    assert "Biomass needs" not in shown(visitor, [steps[1], steps[-1]])


def test_the_page_takes_nests_and_asks_before_it_uses_a_match_by_genus(learner):
    workspace, visitor = learner
    cores = File.at(PRACTICE_RINGS / "cores.rwl")
    table = File("trees.csv", (PRACTICE_RINGS / "trees.csv").read_bytes().replace(b"QURU", b"Quercus robur"))
    workspace.keep_site(OwnSite(rings=(Named.of(cores),), trees=reading(table, False)), [cores, table])
    name = workspace.choices().own_site.source().name
    shown(visitor, [outline.PAGES["by-hand"]])
    sizes = {"Area of each plot (ha)": "0.2", "Class 1: trees under (cm)": "20", "Area for class 1 (ha)": "0,05"}
    visitor.set(sizes | {"Weigh with these": None})
    assert workspace.site(name).design.nests == ((20, 0.05),) and not workspace.site(name).can_be_weighed
    visitor.set({"I have checked the suggested equations, and I accept them.": True, "Weigh with these": None})
    assert workspace.site(name).equation("Quercus robur") == (-2.0705, 2.4410) and workspace.site(name).can_be_weighed
    assert workspace.site(name).design.searched("1", [10]) == 0.05
    visitor.set({"Class 1: trees under (cm)": "twenty", "Weigh with these": None})
    assert workspace.site(name).design.nests == ((20, 0.05),)
    visitor.set({"Class 1: trees under (cm)": "", "Area for class 1 (ha)": "", "Weigh with these": None})
    assert workspace.site(name).design.nests == () and workspace.site(name).can_be_weighed


def test_the_command_joins_files_as_the_named_site_does(fit_json, fitter):
    site = load_site("practice-rings")
    files = ["--rings", PRACTICE_RINGS / "cores.rwl", "--trees", PRACTICE_RINGS / "trees.csv"]
    files += ["--data", PRACTICE_RINGS / "census.csv", "--area", site.design.hectares]
    own = fit_json(
        "rings-census", *files, "--since", 1995, "--first", 30, "--chains", 1, "--warmup", 100, "--draws", 100
    )
    spec = FitSpec(model="rings-census", data=site.source.name, selection=Scope(since=1995, first=30))
    named = fitter.fit(request_for(spec.sampling(chains=1, warmup=100, draws=100)))
    assert {name: row["mean"] for name, row in own["parameters"].items()} == named.summary["mean"].to_dict()
    assert own["biomass"]["2000"]["mean"] == named.results.biomass[0][5]


def test_a_work_file_of_format_1_opens_whole(tmp_path):
    with closing(LearnerStore(tmp_path / "records")) as store:
        store.begin("browser", *transfer.read_work((SAMPLES / "work_format_1.json").read_bytes())[:2])
        _check_sample(Workspace("browser", store, None, None))


def test_records_of_format_2_open_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "records")) as database:
        database.executescript((SAMPLES / "records_format_2.sql").read_text())
    with closing(LearnerStore(tmp_path / "records")) as store:
        assert store.resume("another browser", "SAMPLECODE22") and store.is_on("lab")
        _check_sample(Workspace("sample", store, None, None))


def _check_sample(workspace):
    choices = workspace.choices()
    assert (choices.name, choices.notes, choices.visited) == ("Sample", {"tape": "A note"}, ("tape",))
    assert (choices.answers["clean_sampler"].first, choices.answers["clean_sampler"].right) == ("Yes", True)
    assert choices.drafts["skeleton"].code == "// A draft" and choices.all_prior_values == {
        "diameter": 300,
        "tape_error": 0.5,
    }
    (past_fit,) = choices.past_fits
    assert workspace.request(past_fit.spec).target.trees.diameter.tolist() == [21.4, 23.0, 24.3, 12.1, 12.6]
    site = workspace.site(choices.own_site.source().name)
    assert (len(site.rings), site.design.hectares, site.equation("ACRU")) == (8, 0.25, (-2, 2.4))
