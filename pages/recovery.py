import streamlit as st

from treegrowth.checks.recovery import covered
from treegrowth.figures import recovery as figures
from treegrowth.fitting.fit import Fit
from treegrowth.lesson.step_fits import TIMESCALE
from treegrowth.models.simulation import Recipe, Simulation, from_recipe
from treegrowth.ui import controls, diagnostics, fit_views, learner
from treegrowth.ui.charts import chart
from treegrowth.ui.downloads import download
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask, ask_number
from treegrowth.ui.waiting import fit_or_progress
from treegrowth.ui.widgets import remembered
from treegrowth.ui.words import tree_name


def recipe_controls() -> Recipe:
    default, values = Recipe(), {}
    dials = {
        "trees": ("Trees", 4, 30, 1),
        "visits": ("Visits to each tree", 2, 8, 1),
        "rate": ("Typical growth rate (cm/year)", 0.05, 0.8, 0.05),
        "spread": ("Spread among trees (in logs)", 0.0, 0.8, 0.1),
        "sigma": ("σ of a reading (cm)", 0.05, 1.0, 0.05),
    }
    for name, (label, low, high, step) in dials.items():
        kept = remembered(f"recipe_{name}", getattr(default, name), limits=(low, high))
        values[name] = st.slider(label, low, high, step=step, **kept)
    values["stalled"] = st.toggle("Plant a tree that barely grows", **remembered("recipe_stalled", default.stalled))
    values["seed"] = st.number_input(
        "Stand number", 1, 9999, **remembered("recipe_seed", default.seed, limits=(1, 9999))
    )
    return default.replace(**values)


def against_truth(fit: Fit, simulation: Simulation) -> None:
    parameter = fit_views.pick_parameter(fit.target, "recovered")
    hits = covered(simulation, fit.estimates)
    own = hits[fit.target.spans[parameter.name]]
    chart(
        figures.against_truth(fit, simulation, parameter),
        f"{own.sum()} of these {len(own)} intervals hold the truth.",
        "against_truth",
    )
    true_sigma = simulation.truth["sigma"].item()
    st.markdown(
        f"Over all {len(hits)} parameters, **{hits.mean():.0%}** of the 90% intervals hold the truth. σ is "
        f"{fit_views.sigma(fit)}, which **{'holds' if hits[-1] else 'misses'}** the true {true_sigma:g}."
        + (
            " Your true σ is beyond the prior's bound, so the prior pulls the estimate down."
            if true_sigma > fit.target.noise.prior.bound.value(fit.target.prior_values)
            else ""
        )
    )


def planted(fit: Fit, tree: int) -> str:
    name, accused = tree_name(fit.target.trees, tree), [suspect.tree for suspect in fit.diagnosis.suspects]
    if accused[:1] == [tree]:
        return f"You planted {name}. **The diagnostics found it**, from the draws alone."
    if accused:
        return f"You planted {name}, but another tree troubles the sampler more."
    advice = "" if fit.target.model.name == "gompertz" else " Try the plain Gompertz model, which cannot cope with it."
    return f"You planted {name}. The diagnostics single out no tree.{advice}"


prose(
    "With real trees you never learn whether an interval was right. So grow a stand from parameters that you "
    "choose, measure it with a simulated tape, hide the truth, and fit. Then make life harder."
)
left, right = st.columns([1, 2], gap="large")
with left:
    model = controls.pick_model("recovery_model", TIMESCALE)
    recipe = recipe_controls()
    simulation = from_recipe(model, recipe)
with right:
    fit = fit_or_progress(learner.step_fits().simulated(model.name, recipe), f"{model.title}, on simulated trees")
    if fit:
        against_truth(fit, simulation)
        if simulation.stalled is not None:
            st.info(planted(fit, simulation.stalled), icon=":material/park:")
if fit:
    st.header("The simulated trees", anchor=False)
    fit_views.ribbons(fit, "recovery", simulation.true_diameters)
    diagnostics.panel(fit, "recovery")
    download(fit, "recovery_download")

if fit:
    hits = covered(simulation, fit.estimates)
    ask_number("expected_misses", 0.1 * len(hits), total=len(hits), missed=int((~hits).sum()))
ask("fewer_visits")
learned(
    "A model that cannot recover a truth of its own making should not be let near real data.",
    "Simulation also tests a design: how many visits would you need before going into the field?",
)
