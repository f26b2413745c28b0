import streamlit as st

from treegrowth.demos import toy_samplers
from treegrowth.demos.one_tree import LinePosterior, line_posterior
from treegrowth.figures import teaching
from treegrowth.ui import learner, session
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask
from treegrowth.ui.words import tree_name
from treegrowth.words import count

MOST_PROPOSALS, LEAPFROG_STEPS = 2000, 25


def propose(more: int) -> None:
    st.session_state.proposals = min(st.session_state.proposals + more, MOST_PROPOSALS) if more else 0


@st.fragment
def stumble(target: LinePosterior) -> None:
    st.subheader("Propose and accept", anchor=False)
    size = st.slider("Size of a proposed jump", 0.1, 3.0, 1.0, 0.1, help="In posterior standard deviations.")
    with st.container(horizontal=True):
        st.button("One step", on_click=propose, args=(1,), type="primary")
        st.button("50 steps", on_click=propose, args=(50,))
        st.button("Start again", on_click=propose, args=(0,), type="tertiary")
    steps = st.session_state.setdefault("proposals", 0)
    walk = toy_samplers.metropolis(target, size, steps)
    if not steps:
        story = "Propose a random jump. If it leads somewhere more plausible, go; if not, go only by chance."
    else:
        chance = walk.chances[-1]
        why = "led uphill" if chance == 1 else f"led downhill, to a spot {chance:.0%} as plausible"
        story = (
            f"The last proposal {why}, and was **{'accepted' if walk.accepted[-1] else 'refused'}**. "
            f"Accepted so far: {walk.accepted.sum()} of {count(steps, 'proposal')}."
        )
    chart(teaching.walk(target, walk), story, "walk")


@st.fragment
def glide(target: LinePosterior) -> None:
    st.subheader("Push and glide", anchor=False)
    size = st.slider("Step size", 0.05, 2.0, 0.15, 0.05, help="In posterior standard deviations.")
    if st.button("Another push"):
        st.session_state.pushes = st.session_state.get("pushes", 0) + 1
    path = toy_samplers.hamiltonian(target, size, LEAPFROG_STEPS, st.session_state.get("pushes", 0))
    if path.diverged:
        story = f":red[**Divergence.**] The steps overshoot, and after {len(path.path) - 1} the puck is gone."
    else:
        story = f"One push, {LEAPFROG_STEPS} steps. Its end would be accepted with chance {path.chance:.0%}."
    chart(teaching.trajectory(target, path), story, "trajectory")
    chart(
        teaching.energy(path),
        "A true glide keeps its energy. Here the error "
        + ("explodes, so Stan would raise the alarm." if path.diverged else "stays bounded."),
        "energy",
    )


trees = learner.trees()
tree = learner.focus(trees)
years, diameters = trees.year[trees.readings(tree)], trees.diameter[trees.readings(tree)]
target = line_posterior(years - years[0], diameters, session.choices().all_prior_values)

prose(
    f"The blue patch is the posterior of a straight line through {tree_name(trees, tree)}. A **sampler** must "
    "wander over it, visiting each spot as often as it is plausible. Each stop is a **draw**, each move a "
    "**transition**, and one whole walk a **chain**; Stan runs several, to see whether they agree. First comes the "
    "oldest way to move. Then Stan's, **Hamiltonian Monte Carlo**: treat the patch as a valley, and send a puck "
    "gliding across it."
)
left, right = st.columns(2, gap="large")
with left:
    stumble(target)
    prose(
        "Small jumps crawl, and large ones are refused. Either way each draw is much like the last, so a thousand "
        "may be worth only a few dozen independent ones. That worth is the **effective sample size**, or **ESS**."
    )
with right:
    glide(target)

ask("small_jumps")
ask("step_limit", limit=toy_samplers.largest_stable_step(target))
learned(
    "Gliding crosses the posterior in one move, which is why Stan copes with hundreds of parameters.",
    "A **divergence** means that the sampler met a place too narrow to enter. It may be missing part of the "
    "posterior, and *where* the divergences happen tells you which part.",
)
