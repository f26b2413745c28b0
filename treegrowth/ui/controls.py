"""Forms for a fit's priors and sampler settings."""

from typing import Any

import streamlit as st

from treegrowth.classroom.choices import Choices
from treegrowth.engines.sampler_input import SamplerSettings
from treegrowth.fitting.spec import QUICK_LOOK, FitSpec
from treegrowth.models import MODELS
from treegrowth.models.model import Model
from treegrowth.models.noise import NOISES, NORMAL, Noise
from treegrowth.ui import learner, session
from treegrowth.ui.waiting import ask_for
from treegrowth.ui.widgets import remembered
from treegrowth.words import plain

_SETTINGS = {
    "chains": ("Chains", "Independent runs, from different starting values.", 1),
    "warmup": ("Warm-up iterations", "Spent on tuning the sampler, then thrown away.", 50),
    "draws": ("Kept draws a chain", "More draws give more precise summaries.", 100),
    "target_acceptance": ("Target acceptance", "Higher means smaller, more careful steps.", 0.01),
    "max_depth": ("Depth limit", "A trajectory takes at most 2 to this power steps.", 1),
    "seed": ("Seed", "Another seed gives other random draws of the same posterior.", 1),
}


def _limits(field: str) -> tuple[Any, Any]:
    lower, upper = SamplerSettings.model_fields[field].metadata
    return lower.ge, upper.le


def _apply(spec: FitSpec, prior_values: dict[str, float], settings: SamplerSettings | None) -> None:
    def applied(old: Choices) -> Choices:
        others = {name: each for name, each in old.settings.items() if name != spec.model_name}
        own = {spec.model_name: settings} if settings else {}
        return old.with_prior_values(prior_values).replace(settings=others | own)

    session.change(applied)
    ask_for(spec.replace(prior_values=spec.prior_values | prior_values, sampler=settings))
    st.rerun()


def priors_and_sampler(spec: FitSpec) -> None:
    """A form that fits the same model again under other priors or sampler settings."""
    target, settings = learner.target(spec), spec.sampler
    with st.form(f"fit_{spec.digest}", border=False):
        left, right = st.columns(2, gap="large")
        prior_values = {}
        with left:
            st.markdown("**Priors.** Each holds in every model that shares it.")
            for prior in target.priors:
                symbol = target.symbol(prior.parameter)
                for hyperparameter in prior.hyperparameters:
                    prior_values[hyperparameter.name] = st.number_input(
                        f"{symbol}: {hyperparameter.label.lower()}"
                        + (f" ({hyperparameter.unit})" if hyperparameter.unit else ""),
                        float(hyperparameter.low),
                        float(hyperparameter.high),
                        hyperparameter.value(target.prior_values),
                        step=hyperparameter.default / 10,
                        format="%g",
                        help=f"Now {prior.describe(target.prior_values)}. "
                        f"From {hyperparameter.low:g} to {hyperparameter.high:g}.",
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
                _apply(spec, prior_values, settings.replace(**changes))
            rough = f"Quick look: {QUICK_LOOK['warmup']} + {QUICK_LOOK['draws']} iterations, rough"
            if st.form_submit_button(rough, icon=":material/bolt:"):
                _apply(spec, prior_values, settings.replace(**changes | QUICK_LOOK))
            if st.form_submit_button("The lesson's sampler settings", type="tertiary"):
                _apply(spec, prior_values, None)


def model_and_program(spec: FitSpec) -> None:
    """A curve's equations, its parameters with their priors, and its Stan program."""
    target = learner.target(spec)
    if spec.code:
        st.code(target.code, language="stan", line_numbers=True)
        return
    st.latex(target.model.equation)
    st.latex(target.noise.equation)
    priors = {prior.parameter: prior.describe(target.prior_values) for prior in target.priors}
    parameters = target.parameters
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
    st.code(target.code, language="stan", line_numbers=True)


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
