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

SETTINGS = {
    "chains": ("Number of chains", "Each chain is a separate run of the sampler, from its own starting point.", 1),
    "warmup": ("Warm-up moves", "The sampler uses these first moves to choose its step size. They are not kept.", 50),
    "draws": ("Draws kept from each chain", "More draws give more precise summaries, but take longer.", 100),
    "target_acceptance": ("Target acceptance", "A higher value makes the sampler take smaller steps.", 0.01),
    "max_depth": ("Maximum tree depth", "This limits the steps in one move. Adding 1 doubles the limit.", 1),
    "seed": ("Seed", "A different seed gives different random draws from the same posterior.", 1),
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


def priors_and_sampler(spec: FitSpec, key: str = "fit") -> None:
    """A form that fits the same model again under other priors or sampler settings."""
    target, settings = learner.target(spec), spec.sampler
    with st.form(f"{key}_{spec.digest}", border=False):
        left, right = st.columns(2, gap="large")
        prior_values = {}
        with left:
            st.markdown("**Priors.** A change here also applies to the other models that use the same prior.")
            for prior in target.priors:
                symbol = target.symbol(prior.parameter)
                for hyperparameter in prior.hyperparameters:
                    prior_values[hyperparameter.name] = st.number_input(
                        f"{symbol}: {hyperparameter.label[0].lower()}{hyperparameter.label[1:]}"
                        + (f" ({hyperparameter.unit})" if hyperparameter.unit else ""),
                        float(hyperparameter.low),
                        float(hyperparameter.high),
                        hyperparameter.value(target.prior_values),
                        step=hyperparameter.default / 10,
                        format="%g",
                        help=f"The prior is now: {prior.describe(target.prior_values)}. "
                        f"You can enter a value from {hyperparameter.low:g} to {hyperparameter.high:g}.",
                    )
        changes = {}
        with right:
            st.markdown(
                "**Sampler.** These settings change how Stan explores the posterior. They do not change the model."
            )
            with st.grid(2):
                for field, (label, meaning, step) in SETTINGS.items():
                    low, high = _limits(field)
                    words = f"{meaning} You can enter a value from {low:,} to {high:,}."
                    changes[field] = st.number_input(label, low, high, getattr(settings, field), step, help=words)
        with st.container(horizontal=True):
            if st.form_submit_button("Fit with these", type="primary"):
                _apply(spec, prior_values, settings.replace(**changes))
            rough = f"Make a quick, rough fit ({QUICK_LOOK['draws']} draws from each chain)"
            if st.form_submit_button(rough, icon=":material/bolt:"):
                _apply(spec, prior_values, settings.replace(**changes | QUICK_LOOK))
            if st.form_submit_button("Go back to the lesson's sampler settings", type="tertiary"):
                _apply(spec, prior_values, None)


def model_and_program(spec: FitSpec) -> None:
    """A curve's equations, its parameters with their priors, and its Stan program."""
    target = learner.target(spec)
    if spec.code:
        st.code(target.code, language="stan", line_numbers=True)
        return
    st.markdown(
        "You do not need these equations to follow the lesson. "
        "The first gives the diameter $d$ in year $t$. A small $i$ stands for one tree."
    )
    st.latex(target.model.equation)
    st.markdown("The next one says how a measurement $y$ varies around that diameter.")
    st.latex(target.noise.equation)
    priors = {prior.parameter: prior.describe(target.prior_values) for prior in target.priors}
    parameters = target.parameters
    st.table(
        {
            "Symbol": [parameter.symbol for parameter in parameters],
            "In Stan": [f"`{parameter.name}`" for parameter in parameters],
            "Meaning": [parameter.meaning for parameter in parameters],
            "How many": [
                f"one for each {parameter.per}" if parameter.per else "one for all trees" for parameter in parameters
            ],
            "Prior": [plain(priors.get(parameter.name, "set by the other parameters")) for parameter in parameters],
        },
        border="horizontal",
    )
    st.markdown("This is the same model as a Stan program.")
    st.code(target.code, language="stan", line_numbers=True)


def pick_model(key: str, default: str) -> Model:
    """A menu of the growth curves, whose choice is remembered."""
    name = st.selectbox(
        "Model",
        list(MODELS),
        format_func=lambda name: MODELS[name].title,
        width=260,
        **remembered(key, default, MODELS),
    )
    return MODELS[name]


def pick_noise(key: str) -> Noise:
    """A choice among the kinds of noise, which is remembered."""
    name = st.segmented_control(
        "Noise",
        list(NOISES),
        format_func=lambda name: NOISES[name].title,
        required=True,
        **remembered(key, NORMAL.name, NOISES),
    )
    return NOISES[name]
