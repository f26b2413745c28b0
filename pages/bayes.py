import numpy as np
import streamlit as st

from treegrowth.arrays import Floats
from treegrowth.checks.predictive import prior_curves
from treegrowth.data.trees import Trees
from treegrowth.demos.five_rates import MOST_DRAWS, PRIOR, FiveRates, five_rates
from treegrowth.demos.one_tree import KNOWN_SIGMA, line_posterior
from treegrowth.figures import bayes_rule, prior_check
from treegrowth.models import MODELS
from treegrowth.models.curve_target import CurveTarget
from treegrowth.models.shared_priors import DIAMETER, GROWTH_RATE
from treegrowth.posterior.priors import Containment
from treegrowth.ui import learner, session
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, long_route_part, part, prose, say
from treegrowth.ui.questions import ask, ask_number
from treegrowth.ui.widgets import pick_tree
from treegrowth.words import count, listed

FIRST_DRAWS = 10
SLIDER_VALUES = {
    DIAMETER: (5.0, 10.0, 25.0, 50.0, 100.0, 150.0, 250.0, 500.0, 1000.0),
    GROWTH_RATE: (0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0),
}


def prior_and_likelihood(years: Floats, diameters: Floats) -> FiveRates:
    """The two ingredients of Bayes' rule, for the first two visits."""
    gain, span = diameters[1] - diameters[0], years[1] - years[0]
    five = five_rates(gain, span)
    labels, closest = five.labels, int(five.likelihood.argmax())
    say(f"""
        This tree measured {diameters[0]:.1f} cm in {int(years[0])} and {diameters[1]:.1f} cm in {int(years[1])}, so
        its measured gain is {gain:z.1f} cm. What was its true growth rate, β, in those years?
    """)
    prose(f"""
        To keep the arithmetic short, we try only five rates, from {labels[0]} to {labels[-1]} cm/year. We also pretend
        that we know σ, the typical size of an error. We set it to {KNOWN_SIGMA} cm, the largest value that we expect.
    """)
    part("The prior: what did we believe before?")
    prose(f"""
        The **prior** says how probable each rate is *before* we use the measurements. For this exercise, suppose
        that slower rates are more common. We give the slowest a probability of {PRIOR[0]:.2f} ({PRIOR[0]:.0%}), and
        the fastest {PRIOR[-1]:.2f}.
    """)
    part("The likelihood: how well does each rate explain the data?")
    prose("""
        The **likelihood** says how probable our measurements would be *if* a rate were the true one. Both visits have
        errors, so a crew could measure many different gains. In the plots below, each bar is one gain that a crew might
        measure. Its height shows how often a crew would measure that gain. The yellow bar is the gain that we measured,
        and its height is the likelihood.
    """)
    findings = (
        f"In {count(round(span), 'year')} at this rate, the tree would gain {five.rates[0] * span:z.2f} cm. A crew "
        "would measure "
        f"{gain:z.1f} cm about {100 * five.likelihood[0]:.0f} times in 100. The yellow bar shows this.",
        f"At this rate it would gain {five.rates[closest] * span:z.2f} cm, which is closer to what we measured. So the "
        "yellow bar is taller, and this rate has a higher likelihood.",
    )
    for side, (column, candidate) in enumerate(zip(st.columns(2, gap="large"), (0, closest), strict=True)):
        with column:
            st.markdown(f"**If β were {labels[candidate]} cm/year**")
            chart(bayes_rule.possible_gains(five, candidate, gain, span), findings[side], f"possible_gains_{side}")
    return five


def by_hand(five: FiveRates) -> None:
    """Work through Bayes' rule."""
    part("The posterior: what do we believe now?")
    labels, closest, best = five.labels, five.likelihood.argmax(), five.posterior.argmax()
    prose("""
        The **posterior** says how probable each rate is *after* we use the measurements. To find it, multiply each
        prior by its likelihood. Then divide each product by the total of all five, so that the results add up to 1.
        This recipe is **Bayes' rule**.
    """)
    columns = {
        "Rate (cm/year)": labels,
        "Prior": [f"{each:.2f}" for each in PRIOR],
        "Likelihood": [f"{each:.3f}" for each in five.likelihood],
        # Five decimals are exact, so a learner's own sum agrees.
        "Product": [f"{each:.5f}" for each in five.product],
        "Posterior": [f"{each:.2f}" for each in five.posterior],
    }
    left, right = st.columns(2, gap="large", vertical_alignment="center")
    with left:
        st.table(columns, border="horizontal")
        say(f"""
            In the first row, {PRIOR[0]:.2f} × {five.likelihood[0]:.3f} = {five.product[0]:.5f}. The five
            products add up to {five.product.sum():.5f}. So the posterior probability is
            {five.product[0]:.5f} ÷ {five.product.sum():.5f}, or {five.posterior[0]:.2f}.
        """)
    with right:
        outcome = (
            "It also has the tallest posterior bar, but the prior has made slower rates more probable than faster ones."
            if best == closest
            else f"The prior favours slower rates, so the tallest posterior bar is at {labels[best]}."
        )
        finding = f"The likelihood is highest at {labels[closest]} cm/year. {outcome}"
        chart(bayes_rule.prior_times_likelihood(five), finding, "by_hand")


def draw_more(more: int) -> None:
    """Add draws, or with 0 go back to the first few."""
    st.session_state.hand_draws = min(st.session_state.hand_draws + more, MOST_DRAWS) if more else FIRST_DRAWS


@st.fragment
def count_draws(five: FiveRates) -> None:
    """Let the learner make draws, and compare their counts with the posterior."""
    draws, labels = five.draws(st.session_state.setdefault("hand_draws", FIRST_DRAWS)), five.labels
    with st.container(horizontal=True):
        for more in (1, 100, 1000):
            st.button(f"Add {count(more, 'draw')}", on_click=draw_more, args=(more,), disabled=len(draws) == MOST_DRAWS)
        st.button("Start again", on_click=draw_more, args=(0,), type="tertiary")
    say(f"You have {len(draws):,} draws. The last five were {listed([labels[each] for each in draws[-5:]])} cm/year.")
    advice = (
        "With so few draws, the two can differ a lot. Add 1,000 draws and compare them again."
        if len(draws) < 1000
        else "With this many draws, the two are nearly equal."
    )
    finding = "In each pair, the left bar is the posterior probability, and the right bar is the share of your draws."
    chart(bayes_rule.draws_counted(five, draws), f"{finding} {advice}", "draws_counted")


def what_a_draw_is(five: FiveRates) -> bool:
    """Explain a draw. Returns whether the page may go on."""
    part("Draws from the posterior")
    best = five.posterior.argmax()
    prose("""
        Imagine a bag of 100 tickets, each with a rate written on it. A rate with a posterior probability of 0.20
        is on 20 tickets. Take a ticket without looking, write down its rate, and put it back. That value is one
        **draw** from the posterior.
    """)
    facts = {"rate": five.labels[best], "probability": five.posterior[best]}
    if not ask_number("draws_of_best", 1000 * five.posterior[best], mistake=1000 * PRIOR[best], **facts):
        return False
    count_draws(five)
    prose("""
        With enough draws, we can find any probability by counting draws. This matters because, for larger models, the
        computer gives us only draws.
    """)
    return True


def where_priors_come_from() -> None:
    """State the prior for β that the fits will use."""
    part("A prior for every rate")
    values = session.choices().all_prior_values
    limit = GROWTH_RATE.value(values)
    prose(f"""
        So far we tried only five rates. A real fit allows every rate, so its prior is a smooth curve instead of five
        bars. As with the bars, a higher place on the curve means a more probable rate.

        To choose the curve, we ask what would surprise us. A diameter that changed by more than {limit:g} cm in a year
        would surprise us. The values that would not surprise us are called **plausible**.
    """)
    with st.container(width=640):
        chart(
            prior_check.density(
                Containment("beta", GROWTH_RATE, positive=False), values, "β, the growth rate (cm/year)"
            ),
            f"This is our prior for β. It gives 98% probability to the rates between the dotted lines, at −{limit:g} "
            f"and {limit:g}.",
            "prior_for_rate",
        )
    prose("""
        We know more than this curve says, because trees rarely shrink. We chose a wide prior on purpose. It rules out
        only absurd rates, and lets the measurements decide the rest.
    """)


@st.fragment
def add_visits(trees: Trees, years: Floats, diameters: Floats) -> None:
    """Show the posterior after any number of visits."""
    seen = st.slider("Visits used", 0, len(years), 1, width=420)
    prior_values = session.choices().all_prior_values
    stages = [line_posterior(years[:n] - years[0], diameters[:n], prior_values) for n in range(seen + 1)]
    of_lines, of_rate = [
        (
            "With no measurements, the lines come from the priors alone.",
            "With no measurements, we have only the prior.",
        ),
        (
            "All the lines pass near the one measurement, but their slopes differ widely.",
            "After one visit, the posterior lies exactly on the prior.",
        ),
        (
            "They stay as near as they can to the measurements used.",
            f"After {seen} visits, the posterior is narrower than the prior.",
        ),
    ][min(seen, 2)]
    left, right = st.columns(2)
    with left:
        figure = bayes_rule.lines_so_far(years, diameters, seen, trees.year_grid, stages[-1])
        chart(figure, f"Each line is one draw. {of_lines}", "lines")
    with right:
        chart(bayes_rule.rate_so_far(stages), f"The curve is highest at the most plausible rates. {of_rate}", "rate")


def every_rate(trees: Trees, years: Floats, diameters: Floats) -> bool:
    """Go from five bars to a smooth curve. Returns whether the page may go on."""
    part("Add the visits one at a time")
    values = session.choices().all_prior_values
    prose(f"""
        Bayes' rule works on this curve just as it did on the bars. The height of the curve is called the **probability
        density**.

        We do not know the first diameter, d₀, exactly either, so it also gets a wide prior: it is very probably below
        {DIAMETER.value(values):g} cm. Each draw now holds a value of d₀ and a value of β. Together, those two numbers
        give one straight line.
    """)
    if not ask("one_visit"):
        return False
    say("Move the slider to the right, one visit at a time, and watch the posterior become narrower.")
    add_visits(trees, years, diameters)
    return True


def interval(years: Floats, diameters: Floats, five: FiveRates) -> None:
    """Sum the posterior up in a 90% interval."""
    part("The 90% interval")
    posterior = line_posterior(years - years[0], diameters, session.choices().all_prior_values)
    low, high = posterior.rate_interval()
    decimals = 2 if high - low > 0.1 else 3
    prose("To report a posterior, we give the range that holds the middle 90% of it. This is the **90% interval**.")
    chart(
        bayes_rule.rate_interval(posterior, decimals),
        f"This is the posterior after all {len(years)} visits. The shaded area is its middle 90%. If our model is "
        f"right, β is between {low:z.{decimals}f} and {high:z.{decimals}f} cm/year with 90% probability.",
        "interval",
    )
    if len(years) > 2 and (high < five.rates[0] or low > five.rates[-1]):
        prose(f"""
            The first two visits suggested about {five.rates[five.likelihood.argmax()]:z.2f} cm/year. All the visits
            together suggest a {"slower" if high < five.rates[0] else "faster"} rate, so the growth of this tree may
            have changed over time.
        """)
    with st.expander("How does this differ from a confidence interval?"):
        say("""
            The 90% of a confidence interval from `lm()` describes a method. If you repeated the study many times, 90%
            of the intervals would contain the true rate. Only the Bayesian interval lets you say, “This tree's rate is
            in this range with 90% probability.”
        """)
    ask("above_interval", high=f"{high:z.{decimals}f}")


@st.fragment
def simulate_from_priors(trees: Trees) -> None:
    """Let the learner set two priors, see the trees that they imply, and keep them."""
    kinds = {"Straight lines": "heterogeneous-linear", "Gompertz curves": "gompertz"}
    stored = session.choices().all_prior_values
    left, right = st.columns([2, 3], gap="large")
    kind = right.segmented_control("Growth curve", list(kinds), default="Straight lines", required=True)
    model = MODELS[kinds[kind]]
    stated: dict[str, float] = {}
    with left:
        for prior in model.priors:
            if not isinstance(prior, Containment) or (largest := prior.bound) not in SLIDER_VALUES:
                continue
            now, parameter = largest.value(stored), model.parameter(prior.parameter)
            label, options = f"{largest.label} ({largest.unit})", sorted({*SLIDER_VALUES[largest], now})
            stated[largest.name] = st.select_slider(label, options, now, format_func="{:g}".format)
            finding = f"This is the prior for {parameter.symbol}. A dotted line marks the value on the slider."
            chart(prior_check.density(prior, stated, parameter.axis_title), finding, largest.name)
    with right:
        target = CurveTarget(model, trees, prior_values=stored | stated)
        curves = prior_curves(target, trees.year_grid, prior_check.FOREST_TREES)
        chart(
            prior_check.forest(target, curves),
            f"Each line is one of {len(curves)} trees simulated from the priors, and the dots are the measurements. "
            f"The largest simulated tree reaches {curves.max():.0f} cm, and the largest of our trees "
            f"{trees.diameter.max():.0f} cm.",
            "prior_forest",
        )
    if shrinking := (curves[:, -1] < curves[:, 0]).sum():
        prose(f"""
            Notice that {shrinking} of the {len(curves)} lines go down. Our prior for β is centred on zero, so it
            allows shrinking as much as growing. Real trees rarely shrink, so this prior allows values that we know are
            unlikely. The prior for d₀ is also simple: it says only that small trunks are more probable than very large
            ones. It is so wide that one measurement matters much more than this prior.
        """)
    prose("""
        With straight lines, try 0.05 cm/year as the fastest growth. The lines become flat. This prior is too narrow
        for ordinary trees. Then try 20 cm/year. Most trees now become giants or vanish. This prior is far too wide.

        If you prefer your own priors, the button applies them to your fits on the following pages. Those fits must
        then be calculated again, and their results may differ from those of other learners.
    """)
    unchanged = all(each.value(stated) == each.value(stored) for each in SLIDER_VALUES)
    if st.button("Use these priors in my fits", disabled=unchanged):
        session.change(lambda old: old.with_prior_values(stated))
        st.rerun()


def check_priors(trees: Trees) -> None:
    """The prior predictive check."""
    prose("""
        It is hard to judge a prior from its numbers, but you can judge trees. So we take draws from the priors alone,
        and plot the tree that each draw describes. This is called a **prior predictive check**. Ask two questions:

        - **Is every realistic tree possible?** If not, the priors are too narrow, and they will pull the results away
          from the truth.
        - **Are most of the trees of a believable size?** A few absurd trees do no harm. If most are absurd, such as
          trunks ten metres wide, the priors are too wide. A tree with few measurements could then get an absurd result.
    """)
    simulate_from_priors(trees)
    ask("surprising_growth")


def page() -> None:
    """The parts, in reading order."""
    prose("""
        Every measurement has some error, so many growth rates could explain the same data. On this page we work out
        how probable each rate is, for one tree. We start from what we believed before, and let the measurements change
        it.
    """)
    trees = learner.trees()
    rows = trees.readings(pick_tree(trees))
    years, first_of_date = np.unique(trees.year[rows], return_index=True)
    diameters = trees.diameter[rows][first_of_date]
    five = prior_and_likelihood(years, diameters)
    by_hand(five)
    if not what_a_draw_is(five):
        return
    where_priors_come_from()
    if not every_rate(trees, years, diameters):
        return
    interval(years, diameters, five)
    if long_route_part("Check the priors by simulating trees"):
        check_priors(trees)
    learned(
        "Measurements change what we believe through Bayes' rule. We multiply the prior by the likelihood to get the "
        "posterior.",
        "The posterior usually becomes narrower as we add measurements. If the measurements say nothing about a "
        "parameter, its posterior is the same as its prior.",
        "A 90% interval holds the parameter with 90% probability, if the model is right.",
        "A large set of draws shows the shape of a posterior, because probable values are drawn more often.",
    )


page()
