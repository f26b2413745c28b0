"""Taking a learner's ring files, and joining them to their trees."""

import streamlit as st

from treegrowth.data.matching import with_best_ids
from treegrowth.data.own import MOST_RING_FILES, Named, OwnSite, OwnTable
from treegrowth.data.reading import ring_files
from treegrowth.data.reading.files import File
from treegrowth.data.site import Site
from treegrowth.figures import ring_data
from treegrowth.refusal import Refusal
from treegrowth.ui import session
from treegrowth.ui.charts import chart
from treegrowth.ui.file_forms import (
    ask_for,
    confirm_layout,
    data_check,
    in_use,
    is_vouched_for,
    summary_in_words,
    templates,
)
from treegrowth.ui.uploader import empty_uploaders, uploaded
from treegrowth.words import count, listed, plain

SHOWN_CORES = 3


def _read_widths(files: list[File], stored_units: str | None) -> tuple[str | None, list[str]] | None:
    """Show each file. Return any units that had to be given and the cores' names, or None while a question is open."""
    read, units = [ring_files.read_rings(file, None) for file in files], None
    if silent := [each for each in read if not each.says_units]:
        label = f"The units of the widths in {listed([plain(each.name) for each in silent])}"
        key = f"ring_units_{files[0].digest[:12]}"
        units = st.segmented_control(
            label, list(ring_files.MM_PER_UNIT), default=stored_units, key=key, persist_state="page"
        )
        if units is None:
            if odd := next((each for each in silent if not each.is_plausible), None):
                st.warning(
                    f"The typical ring in {plain(odd.name)} would be **{odd.rings.width.median():.3g} mm** wide, which "
                    "is not plausible. Most rings are a few millimetres wide or less. Please choose the units above.",
                    icon=":material/help:",
                )
            else:
                ask_for("the units of the widths")
            return None
        read = [ring_files.read_rings(file, units) for file in files]
    st.markdown("\n".join(f"- {plain(e.name)}: {summary_in_words(e.summary, 'cores', 'widths', 'mm')}." for e in read))
    widths = read[0].rings[read[0].rings.series.isin(read[0].rings.series.unique()[:SHOWN_CORES])]
    chart(
        ring_data.cores(widths.pivot(index="year", columns="series", values="width")),
        f"These are the first cores. The typical ring is **{read[0].rings.width.median():.2f} mm** wide.",
        "ring_preview",
    )
    return units, [name for each in read for name in each.rings.series.unique()]


def _census(kept: OwnSite | None, cores: list[str]) -> OwnTable | None:
    own = session.choices().own_stand
    if not (offered := (kept and kept.census) or (own and own.table)):
        st.caption(
            "If the trees have censuses too, upload those under *Repeat diameters*, and come back. "
            "The files that you have given here will wait for you."
        )
        return None
    label, key = f"These trees are in my censuses, {plain(offered.title)}", f"join_{offered.source().name}"
    if not st.toggle(label, bool(kept and kept.census), key=f"{key}_{bool(kept)}", persist_state="page"):
        return None
    table = offered.table(session.workspace().file)
    start = offered.layout if kept and kept.census else with_best_ids(table, offered.layout, cores)
    label = "Which columns of the censuses hold the id that the cores are named by?"
    ids = st.multiselect(
        label, table.columns, start.ids, max_selections=6, key=f"{key}_ids", persist_state="page", width=500
    )
    return offered.replace(layout=offered.layout.replace(ids=tuple(ids) or start.ids))


def _whose_cores(kept: OwnSite | None, cores: list[str]) -> tuple[list[File], OwnTable | None, OwnTable | None] | None:
    st.subheader("Whose cores are they?", anchor=False)
    st.markdown(
        "A core's id must be its tree's id followed by a letter or a digit: the cores A1n and A1s belong to the tree "
        "A1. If yours are named in another way, list them in a column named `series` in the table of trees."
    )
    files = uploaded("A table of trees: id, and if known species, plot and diameter at coring", "tree_file")
    stored, trees = kept.trees if kept else None, None
    files = files or ([stored.file.open(session.workspace().file)] if stored else [])
    if files and not (trees := confirm_layout(files, stored, cores)):
        return None
    census = _census(kept, cores)
    neither = "I have neither: take each diameter from the sum of the rings"
    if trees or census or st.toggle(neither, bool(kept), key=f"neither_{bool(kept)}", persist_state="page"):
        return files, trees, census
    return None


def _show_pairs(site: Site) -> None:
    pairs = site.pairs.join(site.trees, on="tree_id")
    titles = {"tree_id": "Tree", "species": "Species", "ring_diameter": "Diameter from the rings (cm)"}
    titles |= {"cored_diameter": "Diameter from the tape (cm)"} if site.was_taped else {}
    st.markdown(
        "Please check that each core has the right tree. The diameter from the rings is twice their sum. It is usually "
        "smaller than the true diameter, because it leaves out the bark and any rings that the core missed."
    )
    st.dataframe(
        pairs[list(titles)].round(1).rename(columns=titles).rename_axis("Core"),
        height=min(250, 38 + 35 * len(pairs)),
        placeholder="–",
    )


def _joined_to(site: OwnSite) -> str:
    if site.census:
        return f"The rings are joined to the censuses in {plain(site.census.title)}."
    if site.trees:
        return "The rings are not joined to any censuses."
    return "There are no censuses and no table of trees, so each diameter is taken from the rings, and is too small."


def rings() -> None:
    """The tab for ring widths."""
    workspace, kept = session.workspace(), session.choices().own_site
    if news := st.session_state.pop("rings_news", ""):
        st.info(news, icon=":material/swap_horiz:")
    if kept:
        in_use(
            kept.source().title,
            "two-records",
            workspace.remove_site,
            ["ring_files", "tree_file"],
            _joined_to(kept),
            kept.source().name,
        )
    files = uploaded("Ring widths: Tucson .rwl, NOAA text, or a table", "ring_files", several=True)
    if len(files) > MOST_RING_FILES:
        raise Refusal(f"That is {len(files)} files, and the limit is {MOST_RING_FILES}.")
    files = files or ([named.open(workspace.file) for named in kept.rings] if kept else [])
    if not files:
        templates("ring-widths.csv", "cored-trees.csv")
        return
    named = tuple(map(Named.of, files))
    same = kept if kept and kept.rings == named else None
    if not (read := _read_widths(files, same.units if same else None)) or not (owners := _whose_cores(same, read[1])):
        return
    files = files + owners[0]
    reading = (same or OwnSite(rings=named, climate=kept.climate if kept else None)).replace(
        units=read[0], trees=owners[1], census=owners[2]
    )
    contents = {file.digest: file.content for file in files}
    site = reading.site(lambda digest: contents.get(digest) or workspace.file(digest))
    _show_pairs(site)
    may_save = reading != kept and is_vouched_for(site.doubts, reading.source().name)
    with st.container(horizontal=True, vertical_alignment="center"):
        cored, uncored = site.rings.tree_id.nunique(), int(site.trees.last_ring.isna().sum())
        others = f", and {uncored:,} more in censuses" if uncored else ""
        st.markdown(f"We found **{count(cored, 'cored tree')}**{others}.", width="stretch")
        if reading != kept and st.button("Yes, use these cores", type="primary", disabled=not may_save) and may_save:
            workspace.keep_site(reading, files)
            empty_uploaders("ring_files", "tree_file")
            st.rerun()
    data_check(site.findings, "ring_check")
