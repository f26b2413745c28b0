from collections.abc import Callable

import streamlit as st

from treegrowth import places
from treegrowth.data.cleaning import LESSON_RULES
from treegrowth.data.climate import read_climate
from treegrowth.data.own import MOST_RING_FILES, Named, OwnSite, OwnTable
from treegrowth.data.reading import ring_files
from treegrowth.data.reading.census import read_census
from treegrowth.data.reading.files import LARGEST_FILE_MB, MOST_ROWS, File
from treegrowth.data.site import Site
from treegrowth.data.stand import Stand
from treegrowth.figures import drivers, forest, ring_data, style
from treegrowth.lesson import outline
from treegrowth.lesson.step_fits import first_weather
from treegrowth.refusal import Refusal
from treegrowth.registry import prior_values_in_words
from treegrowth.ui import session
from treegrowth.ui.charts import chart
from treegrowth.ui.downloads import file_button
from treegrowth.ui.file_forms import confirm_layout, data_check, summary_in_words
from treegrowth.ui.uploader import empty_uploaders, uploaded
from treegrowth.ui.widgets import tabs
from treegrowth.words import count, listed, plain

SHOWN_TREES, SHOWN_CORES = 60, 3
workspace, choices = session.workspace(), session.choices()


def templates(*names: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Templates:", width="content")
        for name in names:
            content = (places.WORKSHOP_DATA / "templates" / name).read_bytes
            file_button(name, content, name, f"template_{name}", type="tertiary")


def in_use(title: str, start: str, remove: Callable[[], None], uploaders: list[str], more: str) -> None:
    with st.container(border=True):
        st.markdown(f":green[:material/check_circle:] **{plain(title)}** is saved with your work. {more}")
        with st.container(horizontal=True, vertical_alignment="center"):
            step = outline.step(start)
            if st.button(f"Go to {step.name.lower()}", type="primary", icon=":material/arrow_forward:"):
                session.choose(stand="own")
                st.switch_page(step.file)
            if st.button("Remove it from the server", icon=":material/delete:"):
                remove()
                empty_uploaders(*uploaders)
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
            kept.table.file.name,
            "size-or-light" if few else "forest",
            workspace.remove_stand,
            ["census_file"],
            rules + priors,
        )
        if choices.own_site and choices.own_site.census:
            st.info(
                "Your tree rings are joined to these censuses. If you remove or replace this file, the rings are kept "
                "without censuses, and their fits are deleted. You can then join a new file under *Tree rings*.",
                icon=":material/link:",
            )
    files = uploaded("A table of repeat diameters: CSV, TSV or xlsx, long or wide", "census_file")
    if not (files or kept):
        templates("diameters-long.csv", "diameters-wide.csv")
        return
    file = files[0] if files or not kept else kept.table.file.open(workspace.file)
    stored = kept.table.layout if kept and kept.table.file.digest == file.digest else None
    if not (confirmed := confirm_layout(file, stored)):
        return
    reading, census = OwnTable(file=Named.of(file), layout=confirmed[1]), read_census(*confirmed)
    stand = Stand(reading.source(), census.visits)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"Read: {summary_in_words(census.summary, 'trees', 'diameters', 'cm')}.", width="stretch")
        if not census.visits.dropna(subset="diameter").tree_id.duplicated().any():
            raise Refusal(
                "No tree has two readings, so there is no growth to model: is the right column the tree's id?"
            )
        if (not kept or kept.table != reading) and st.button("Yes, use these trees", type="primary"):
            workspace.keep_stand(reading, stand, file)
            empty_uploaders("census_file")
            st.rerun()
    low, high = census.visits.diameter.min(), census.visits.diameter.max()
    chart(
        forest.diameters_over_time(stand, SHOWN_TREES),
        f"The first {min(SHOWN_TREES, len(stand.tree_ids))} trees. All the diameters lie between **{low:.3g} and "
        f"{high:.4g} cm**; if that cannot be, check the units.",
        "own_preview",
    )
    data_check(census.findings, "census_check")


def read_widths(files: list[File], stored_units: str | None) -> str | None:
    """Show each file, and return the units of those that do not state theirs: empty if all do, None if not yet said."""
    read = [ring_files.read_rings(file, None) for file in files]
    units: str | None = ""
    if silent := [plain(each.name) for each in read if not each.says_units]:
        label = f"The units of the widths in {listed(silent)}"
        key = f"ring_units_{files[0].digest[:12]}"
        units = st.segmented_control(
            label, list(ring_files.MM_PER_UNIT), default=stored_units, key=key, persist_state="page"
        )
        if units is None:
            st.warning("The file does not say **the units of the widths**. Please do, above.", icon=":material/help:")
            return None
        read = [ring_files.read_rings(file, units) for file in files]
    st.markdown("\n".join(f"- {plain(e.name)}: {summary_in_words(e.summary, 'cores', 'widths', 'mm')}." for e in read))
    widths = read[0].rings[read[0].rings.series.isin(read[0].rings.series.unique()[:SHOWN_CORES])]
    chart(
        ring_data.cores(widths.pivot(index="year", columns="series", values="width")),
        f"The first cores. The typical ring is **{read[0].rings.width.median():.2f} mm** wide.",
        "ring_preview",
    )
    return units


def whose_cores(kept: OwnSite | None) -> tuple[list[File], OwnTable | None, OwnTable | None] | None:
    st.subheader("Whose cores are they?", anchor=False)
    st.markdown(
        "A core's id must be its tree's id followed by a letter or a digit: the cores A1n and A1s belong to the tree "
        "A1. If yours are named in another way, list them in a column named `series` in the table of trees."
    )
    files = uploaded("A table of trees: id, and if known species, plot and diameter at coring", "tree_file")
    stored, trees, census = kept.trees if kept else None, None, None
    files = files or ([stored.file.open(workspace.file)] if stored else [])
    if files:
        layout = stored.layout if stored and stored.file.digest == files[0].digest else None
        if not (confirmed := confirm_layout(files[0], layout, with_years=False)):
            return None
        trees = OwnTable(file=Named.of(files[0]), layout=confirmed[1])
    if offered := (kept and kept.census) or (choices.own_stand and choices.own_stand.table):
        label, key = f"These trees are in my censuses, {plain(offered.file.name)}", f"join_{offered.source().name}"
        joined = st.toggle(label, bool(kept and kept.census), key=f"{key}_{bool(kept)}", persist_state="page")
        census = offered if joined else None
    else:
        st.caption(
            "If the trees have censuses too, upload those under *Repeat diameters*, and come back. "
            "The files that you have given here will wait for you."
        )
    neither = "I have neither: take each diameter from the sum of the rings"
    if trees or census or st.toggle(neither, bool(kept), key=f"neither_{bool(kept)}", persist_state="page"):
        return files, trees, census
    return None


def joined_to(site: OwnSite) -> str:
    if site.census:
        return f"The rings are joined to the censuses in {plain(site.census.file.name)}."
    if site.trees:
        return "The rings are not joined to any censuses."
    return "There are no censuses and no table of trees, so each diameter is taken from the rings, and is too small."


def rings() -> None:
    kept = choices.own_site
    if kept:
        in_use(kept.source().title, "two-records", workspace.remove_site, ["ring_files", "tree_file"], joined_to(kept))
    files = uploaded("Ring widths: Tucson .rwl, NOAA text, or a table", "ring_files", several=True)
    if len(files) > MOST_RING_FILES:
        raise Refusal(f"That is {len(files)} files, and the limit is {MOST_RING_FILES}.")
    files = files or ([named.open(workspace.file) for named in kept.rings] if kept else [])
    if not files:
        templates("ring-widths.csv", "cored-trees.csv")
        return
    named = tuple(map(Named.of, files))
    same = kept if kept and kept.rings == named else None
    if (units := read_widths(files, same.units if same else None)) is None or not (owners := whose_cores(same)):
        return
    files += owners[0]
    reading = (same or OwnSite(rings=named, climate=kept.climate if kept else None)).replace(
        units=units or None, trees=owners[1], census=owners[2]
    )
    contents = {file.digest: file.content for file in files}
    site: Site = reading.site(lambda digest: contents.get(digest) or workspace.file(digest))
    with st.container(horizontal=True, vertical_alignment="center"):
        cored, uncored = site.rings.tree_id.nunique(), int(site.trees.last_ring.isna().sum())
        others = f", and {uncored:,} more in censuses" if uncored else ""
        st.markdown(f"Joined: **{count(cored, 'cored tree')}**{others}.", width="stretch")
        if reading != kept and st.button("Yes, use these cores", type="primary"):
            workspace.keep_site(reading, files)
            empty_uploaders("ring_files", "tree_file")
            st.rerun()
    data_check(site.findings, "ring_check")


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
tabs({"Repeat diameters": diameters, "Tree rings": rings, "Weather": weather}, "own_view")
