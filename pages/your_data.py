import streamlit as st

from treegrowth.data.cleaning import LESSON_RULES
from treegrowth.data.climate import read_climate
from treegrowth.data.own import Named
from treegrowth.data.reading.doubts import census_doubts
from treegrowth.data.reading.files import LARGEST_FILE_MB, MOST_ROWS, File
from treegrowth.data.reading.layout import MOST_CENSUSES
from treegrowth.data.reading.ring_files import holds_rings
from treegrowth.data.stand import Stand
from treegrowth.figures import drivers, forest, style
from treegrowth.lesson.step_fits import first_weather
from treegrowth.refusal import Refusal
from treegrowth.registry import prior_values_in_words
from treegrowth.ui import session
from treegrowth.ui.charts import chart
from treegrowth.ui.file_forms import confirm_layout, data_check, in_use, is_vouched_for, summary_in_words, templates
from treegrowth.ui.upload_rings import rings
from treegrowth.ui.uploader import empty_uploaders, move_files, uploaded
from treegrowth.ui.widgets import tabs
from treegrowth.words import listed, plain

SHOWN_TREES = 60
workspace, choices = session.workspace(), session.choices()


def take_rings_to_their_tab(files: list[File]) -> None:
    """Only once for each file, so that a learner who knows better can give it here again."""
    moved = st.session_state.setdefault("moved_to_rings", set())
    if widths := [file for file in files if file.digest not in moved and holds_rings(file)]:
        moved.update(file.digest for file in widths)
        move_files(widths, "census_file", "ring_files")
        names = listed([f"**{plain(file.name)}**" for file in widths])
        st.session_state.rings_news = (
            f"We found ring widths in {names}, so we have brought you to *Tree rings*. If the values are really "
            "diameters, please upload them again under *Repeat diameters*."
        )
        st.rerun()


def diameters() -> None:
    kept = choices.own_stand
    if kept:
        priors = (
            f" To suit these trees, the priors put the {listed(prior_values_in_words(kept.prior_values))}."
            if kept.prior_values
            else ""
        )
        rules = f"The lesson starts from its trees with {kept.rules.min_visits} readings or more."
        if few := kept.rules.min_visits < LESSON_RULES.min_visits:
            rules = (
                "Most of these trees have too few visits for a growth curve, so we start with a model that needs only "
                "two."
            )
        in_use(
            kept.table.title,
            "size-or-light" if few else "forest",
            workspace.remove_stand,
            ["census_file"],
            rules + priors,
            kept.table.source().name,
        )
        if choices.own_site and choices.own_site.census:
            st.info(
                "Your tree rings are joined to these censuses. If you remove or replace this file, the rings are kept "
                "without censuses, and their fits are deleted. You can then join a new file under *Tree rings*.",
                icon=":material/link:",
            )
    label = "Repeat diameters as CSV, text, xlsx or R data: one table, long or wide, or one file for each census"
    if len(files := uploaded(label, "census_file", several=True)) > MOST_CENSUSES:
        raise Refusal(f"That is {len(files)} files, and the limit is {MOST_CENSUSES}.")
    take_rings_to_their_tab(files)
    if not (files := files or ([named.open(workspace.file) for named in kept.table.files] if kept else [])):
        templates("diameters-long.csv", "diameters-wide.csv")
        return
    if not (reading := confirm_layout(files, kept.table if kept else None)):
        return
    census = reading.census({file.digest: file.content for file in files}.__getitem__)
    stand, is_new = Stand(reading.source(), census.visits), not kept or kept.table != reading
    st.markdown(f"We read {summary_in_words(census.summary, 'trees', 'diameters', 'cm')}.")
    if not (census.visits.dropna(subset="diameter").groupby("tree_id").year.nunique() > 1).any():
        raise Refusal(
            "No tree has readings from two dates, so there is no growth to model. Is the right column the tree's id? "
            "If each census is in a file of its own, please add the other files."
        )
    may_save = is_new and is_vouched_for(census_doubts(census), reading.source().name)
    low, high = census.visits.diameter.min(), census.visits.diameter.max()
    chart(
        forest.diameters_over_time(stand, SHOWN_TREES),
        f"Each line is one of the first {min(SHOWN_TREES, len(stand.tree_ids))} trees. All the diameters lie between "
        f"**{low:.3g} and "
        f"{high:.4g} cm**. If that is not possible for your trees, please check the units.",
        "own_preview",
    )
    data_check(census.findings, "census_check")
    if is_new and st.button("Yes, use these trees", type="primary", disabled=not may_save) and may_save:
        workspace.keep_stand(reading, stand, files)
        empty_uploaders("census_file")
        st.rerun()


def weather() -> None:
    if not (kept := choices.own_site):
        st.info("Weather explains the years of tree rings. Please add your rings first, under *Tree rings*.")
        return
    if kept.climate:
        in_use(kept.climate.name, "rain", lambda: workspace.keep_site(kept.replace(climate=None)), ["climate_file"], "")
    files = uploaded("A table of weather, with a row for each month or each year", "climate_file")
    if not (files := files or ([kept.climate.open(workspace.file)] if kept.climate else [])):
        templates("weather.csv")
        return
    climate = read_climate(files[0])
    years, first = climate.values.index.get_level_values("year"), first_weather(climate)
    with st.container(horizontal=True, vertical_alignment="center"):
        each = "month" if climate.is_monthly else "year"
        names = listed([f"**{plain(name)}**" for name in climate.values])
        st.markdown(f"We read {names} for each {each} from {years.min()} to {years.max()}.", width="stretch")
        if kept.climate != Named.of(files[0]) and st.button("Yes, use this weather", type="primary"):
            workspace.keep_site(kept.replace(climate=Named.of(files[0])), files)
            empty_uploaders("climate_file")
            st.rerun()
    if len(series := first.series(climate)) > 1:
        caption = f"This is the {plain(first.in_words)}. Check that it looks right."
        chart(drivers.over_years(series, first.variable, style.READING), caption, "weather_preview")


st.markdown(
    "Every page of the lesson can run on your trees. Only you see them: they are saved with your work, and erased "
    f"with it. A file may have up to {LARGEST_FILE_MB} MB and {MOST_ROWS:,} rows."
)
if "rings_news" in st.session_state:
    st.session_state.own_view = "Tree rings"
tabs({"Repeat diameters": diameters, "Tree rings": rings, "Weather": weather}, "own_view")
