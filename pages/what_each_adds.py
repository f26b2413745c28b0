from functools import reduce

import numpy as np
import streamlit as st

from treegrowth.figures import ring_data, ring_fits, style
from treegrowth.rings import ring_results
from treegrowth.rings.state_space import CENSUS, RING_MODELS, RINGS, RINGS_CENSUS
from treegrowth.ui import ring_panels
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask
from treegrowth.words import listed

prose("The same model, three times: told only the rings, only the censuses, and both. Bands are 90% intervals.")
with st.container(horizontal=True):
    scope = ring_panels.pick_scope()
    tree_id = ring_panels.pick_well_known_tree(ring_panels.everyone(scope))
if not ring_panels.has_censuses(scope):
    ring_panels.ask_for_censuses("there is only one fit, and nothing to set it against")
fits = ring_panels.all_three(scope)
found = {name: ring_results.life(fit.target.trees, fit.results, tree_id) for name, fit in fits.items()}
lives = {name: life for name, life in found.items() if life}

if lives:
    shared_years = reduce(np.intersect1d, [life.years for life in lives.values()])
    marks = [
        *ring_data.true_diameter(ring_panels.truth(), tree_id, scope.since),
        *ring_data.reading_marks(ring_panels.site(), tree_id),
    ]
    plots: tuple[tuple[str, str, str, list[style.Trace]], ...] = (
        ("increment", ring_fits.INCREMENT, "mm", []),
        ("diameter", style.DIAMETER, "cm", marks),
    )
    for place, (quantity, title, unit, extra) in zip(st.columns(2), plots, strict=True):
        widths = {
            RING_MODELS[name].title: life.width(quantity, shared_years)
            for name, life in lives.items()
            if len(shared_years)
        }
        with place:
            chart(
                ring_fits.lives_overlaid(lives, quantity, title, extra),
                f"The sharpest {quantity}s come from **{min(widths, key=widths.__getitem__).lower()}**."
                if widths
                else "These fits share no year of this tree's life.",
                f"overlaid_{quantity}",
            )
            chart(
                ring_fits.interval_widths(lives, quantity, f"Width of the band ({unit})"),
                "On average: "
                + listed([f"{width:.2f} {unit} from {name.lower()}" for name, width in widths.items()])
                + ".",
                f"widths_{quantity}",
            )
    if CENSUS.name in fits and RINGS_CENSUS.name in fits:
        alone, joined = (fits[model.name].summary.loc["sigma_diameter", "mean"] for model in (CENSUS, RINGS_CENSUS))
        if joined > 1.3 * alone:
            st.markdown(
                f"More data can also *widen* a band. Alone, the censuses seem to err by {alone:.1%}. Beside the rings, "
                f"which often disagree with them, the model puts that at {joined:.1%}."
            )
    if absent := [RING_MODELS[name].title.lower() for name in fits if name not in lives]:
        st.info(f"This tree is not in the {listed(absent)}, so that fit knows nothing of it.")
    if RINGS.name in fits and CENSUS.name in fits and len(shared_years):
        single = {
            name: lives[name].width("increment", shared_years) for name in (RINGS.name, CENSUS.name) if name in lives
        }
        bands = listed(
            [f"{width:.2f} mm wide from {RING_MODELS[name].title.lower()}" for name, width in single.items()]
        )
        if single:
            sharpest = min(single, key=single.__getitem__)
            ask("sharpest_increment", int(sharpest == CENSUS.name), widths=f"Its band is on average {bands}")

ask("uncored_years")
learned(
    "Rings say *when* a tree grew. Censuses say *how much*, and speak for the trees that rings never saw.",
    "Joined in one model, each record reins in the other's errors.",
)
