"""Forms for a fit's priors and sampler settings."""

from typing import Any

import streamlit as st

from treegrowth.fitting.request import QUICK_LOOK, Request, Settings, default_settings
from treegrowth.models import MODELS
from treegrowth.models.model import Model
from treegrowth.models.noise import NOISES, NORMAL, Noise
from treegrowth.ui import learner
from treegrowth.ui.widgets import remembered
from treegrowth.ui.words import plain

_SETTINGS = {
    "chains": ("Chains", "Independent runs, from different starting values.", 1),
    "warmup": ("Warm-up iterations", "Spent on tuning the sampler, then thrown away.", 50),
    "draws": ("Kept draws a chain", "More draws give more precise summaries.", 100),
    "target_acceptance": ("Target acceptance", "Higher means smaller, more careful steps.", 0.01),
    "max_depth": ("Depth limit", "A trajectory takes at most 2 to this power steps.", 1),
    "seed": ("Seed", "Another seed gives other random draws of the same posterior.", 1),
}


def _limits(field: str) -> tuple[Any, Any]:
    lower, upper = Settings.model_fields[field].metadata
    return lower.ge, upper.le


def _apply(request: Request[Any], beliefs: dict[str, float], settings: Settings) -> None:
    name = request.problem.model.name
    learner.change(lambda old: old.believing(beliefs).but(settings=old.settings | {name: settings}))
    st.rerun()


def priors_and_sampler(request: Request[Any]) -> None:
    problem, settings = request.problem, request.settings
    with st.form(f"fit_{request.key}", border=False):
        left, right = st.columns(2, gap="large")
        beliefs = {}
        with left:
            st.markdown("**Priors.** Each holds in every model that shares it.")
            for prior in problem.priors:
                symbol = next(
                    p.symbol for p in getattr(problem, "base", problem).model.parameters if p.name == prior.parameter
                )
                for knob in prior.knobs:
                    beliefs[knob.name] = st.number_input(
                        f"{symbol}: {knob.label.lower()}" + f" ({knob.unit})" * bool(knob.unit),
                        float(knob.low),
                        float(knob.high),
                        knob.value(problem.beliefs),
                        step=knob.default / 10,
                        format="%g",
                        help=f"Now {prior.describe(problem.beliefs)}. From {knob.low:g} to {knob.high:g}.",
                    )
        changes = {}
        with right:
            st.markdown("**Sampler.** These change the effort, not the posterior.")
            with st.grid(2):
                for field, (label, meaning, step) in _SETTINGS.items():
                    low, high = _limits(field)
                    words = f"{meaning} From {low:,} to {high:,}."
                    changes[field] = st.number_input(label, low, high, getattr(settings, field), step, help=words)
        with st.container(horizontal=True):
            if st.form_submit_button("Fit with these", type="primary"):
                _apply(request, beliefs, settings.but(**changes))
            rough = f"Quick look: {QUICK_LOOK['warmup']} + {QUICK_LOOK['draws']} iterations, rough"
            if st.form_submit_button(rough, icon=":material/bolt:"):
                _apply(request, beliefs, settings.but(**changes | QUICK_LOOK))
            if st.form_submit_button("The lesson's sampler settings", type="tertiary"):
                _apply(request, beliefs, default_settings(problem.model))


def model_and_program(request: Request[Any]) -> None:
    problem = request.problem
    if request.from_lab:
        st.code(request.code, language="stan", line_numbers=True)
        return
    st.latex(problem.model.equation)
    st.latex(problem.noise.equation)
    priors = {prior.parameter: prior.describe(problem.beliefs) for prior in problem.priors}
    parameters = problem.model.parameters
    st.table(
        {
            "Symbol": [parameter.symbol for parameter in parameters],
            "In Stan": [f"`{parameter.name}`" for parameter in parameters],
            "Meaning": [parameter.meaning for parameter in parameters],
            "How many": [f"one a {parameter.per}" if parameter.per else "one, shared" for parameter in parameters],
            "Prior": [plain(priors.get(parameter.name, "follows from the others")) for parameter in parameters],
        },
        border="horizontal",
    )
    st.code(request.code, language="stan", line_numbers=True)


def pick_model(key: str, default: str) -> Model:
    name = st.selectbox(
        "Model",
        list(MODELS),
        format_func=lambda name: MODELS[name].title,
        width=260,
        **remembered(key, default, MODELS),
    )
    return MODELS[name]


def pick_noise(key: str) -> Noise:
    name = st.segmented_control(
        "Noise",
        list(NOISES),
        format_func=lambda name: NOISES[name].title,
        required=True,
        **remembered(key, NORMAL.name, NOISES),
    )
    return NOISES[name]
