"""Asking how a table is to be read, and showing what came of it."""

from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from treegrowth import places
from treegrowth.data import class_data
from treegrowth.data.export import safe_csv
from treegrowth.data.matching import with_best_ids
from treegrowth.data.own import OWN, Named, OwnTable
from treegrowth.data.reading import dates
from treegrowth.data.reading import layout as layouts
from treegrowth.data.reading.files import File
from treegrowth.data.reading.findings import Finding, Summary, row_in_words
from treegrowth.data.reading.layout import CM_PER_UNIT, Layout
from treegrowth.data.reading.tables import Table, read_tables, read_together
from treegrowth.lesson import outline
from treegrowth.memo import memo
from treegrowth.refusal import Refusal
from treegrowth.ui import access, session
from treegrowth.ui.downloads import file_button
from treegrowth.ui.uploader import empty_uploaders
from treegrowth.ui.workshop import workshop
from treegrowth.words import plain, sentence

PREVIEW_ROWS, PREVIEW_COLUMNS = 50, 30
_EXTRAS = {
    "species": "Species",
    "plot": "Plot",
    "status": "Status or vigor",
    "height": "Measuring height",
    "canopy": "Canopy class",
    "notes": "Field notes",
}
_ORDERS: dict[dates.Order, str] = {"dmy": "The day", "mdy": "The month"}
_propose = memo(layouts.propose)


def _pick_table(files: tuple[File, ...], sheet: str | None, key: str) -> Table | None:
    sheets = [table.sheet for table in read_tables(files[0])]
    if len(sheets) == 1:
        return read_together(files)
    start = sheets.index(sheet) if sheet in sheets else None
    chosen = st.selectbox("Which sheet?", sheets, start, key=f"{key}_sheet", persist_state="page", width=360)
    return read_together(files, chosen) if chosen else None


def _years(table: Table, layout: Layout, start: Layout, key: str) -> tuple[float, ...]:
    if not (censuses := layouts.undated_censuses(table, layout)) or not layout.has_years:
        return ()
    same = (layout.diameters, layout.year) == (start.diameters, start.year)
    in_headers = () if layout.year else layouts.column_years(layout.diameters)
    known = start.years if same else in_headers
    typed = st.text_input(
        f"The years of {', '.join(map(plain, censuses[:12]))}",
        ", ".join(map(str, known)),
        placeholder="Such as 2008, 2012",
        key=f"{key}_years_{hash(tuple(censuses))}",
        persist_state="page",
    )
    return dates.typed_years(typed)


def _form(table: Table, start: Layout, with_years: bool, key: str) -> Layout:
    columns = table.columns

    def one(label: str, field: str, nothing: str = "None") -> str | None:
        chosen = getattr(start, field)
        position = columns.index(chosen) if chosen in columns else None
        # A box that starts empty can be emptied again, so its proposal goes in through the state.
        st.session_state.setdefault(f"{key}_{field}", columns[position] if position is not None else None)
        return st.selectbox(label, columns, None, placeholder=nothing, key=f"{key}_{field}", persist_state="page")

    def several(label: str, field: str, most: int | None = None) -> tuple[str, ...]:
        return tuple(
            st.multiselect(
                label,
                columns,
                getattr(start, field),
                key=f"{key}_{field}",
                max_selections=most,
                wrap=True,
                persist_state="page",
            )
        )

    layout = Layout(sheet=table.sheet, ids=several("What identifies a tree?", "ids", 6))
    sizes = "Diameters: one column, or one for each census" if with_years else "Diameter at coring"
    layout = layout.replace(diameters=several(sizes, "diameters", None if with_years else 1))
    if with_years:
        if len(layout.diameters) < 2:
            layout = layout.replace(year=one("Year, date or census number", "year", "Choose a column"))
        layout = layout.replace(years=_years(table, layout, start, key))
        if date := layouts.unclear_dates(table, layout):
            label = f"In the date {plain(date)}, which comes first?"
            order = st.segmented_control(
                label,
                list(_ORDERS),
                format_func=_ORDERS.__getitem__,
                default=start.date_order,
                key=f"{key}_order",
                persist_state="page",
            )
            layout = layout.replace(date_order=order)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        units = st.segmented_control(
            "Units", list(CM_PER_UNIT), default=start.units, key=f"{key}_units", persist_state="page"
        )
        girth = st.toggle("These are girths", start.girth, key=f"{key}_girth", persist_state="page")
    roles = _EXTRAS if with_years else dict(list(_EXTRAS.items())[:2])
    found = [label.lower() for role, label in roles.items() if getattr(start, role)]
    with st.expander("Other columns" + (f": {', '.join(found)}" if found else "")):
        extras = {role: one(label, role) for role, label in roles.items()}
    return layout.replace(units=units, girth=girth, **extras)


def confirm_layout(files: Sequence[File], kept: OwnTable | None, cores: Sequence[str] | None = None) -> OwnTable | None:
    """Show the table beside a form that proposes how to read it. None while a question is open.

    Given the names of cores, it is the table of their trees.
    """
    with_years, stored = cores is None, kept.layout if kept and kept.files == list(map(Named.of, files)) else None
    key = f"read_{with_years}_{'_'.join(file.digest[:12] for file in files)}"
    if (table := _pick_table(tuple(files), stored.sheet if stored else None, key)) is None:
        return None
    start = stored if stored and stored.sheet == table.sheet else _propose(table, with_years)
    if cores and start is not stored:
        start = with_best_ids(table, start, cores)
    left, right = st.columns([2, 3], gap="large")
    used = [*start.ids, *filter(None, [start.year]), *start.diameters]
    shown = list(dict.fromkeys([*used, *table.columns]))[:PREVIEW_COLUMNS] if len(table.columns) > 12 else table.columns
    right.dataframe(table.cells[shown].head(PREVIEW_ROWS).rename(index=row_in_words).rename_axis("Row"), height=330)
    right.caption(
        f"This is the top of {plain(table.name)}. In all, there are {len(table.cells):,} rows and {len(table.columns)} "
        "columns."
    )
    try:
        with left:
            layout = _form(table, start, with_years, f"{key}_{table.sheet}")
    except Refusal as refusal:
        st.error(plain(str(refusal)), icon=":material/error:")
        return None
    if missing := layouts.whats_missing(table, layout, with_years):
        ask_for(plain(missing[0]))
        return None
    if with_years and layouts.unclear_dates(table, layout):
        ask_for("whether its dates start with the day or the month")
        return None
    return OwnTable.of(files, layout)


def ask_for(what: str) -> None:
    """Point at a question that is still open."""
    st.warning(f"The file does not say **{what}**. Please give that above.", icon=":material/help:")


def is_vouched_for(doubts: Sequence[str], key: str) -> bool:
    """Show what looks wrong in a reading. True if nothing does, or once the user has said that it is right."""
    if not doubts:
        return True
    listing = "\n".join(f"- {plain(doubt)}" for doubt in doubts)
    st.warning(f"**This reading looks wrong.** Please check your choices above.\n\n{listing}", icon=":material/help:")
    return st.checkbox("I have checked this, and the reading is right.", key=f"vouched_{key}")


def templates(*names: str) -> None:
    """Offer small files in the right form."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Templates:", width="content")
        for name in names:
            content = (places.WORKSHOP_DATA / "templates" / name).read_bytes
            file_button(name, content, name, f"template_{name}", type="tertiary")


def in_use(
    title: str, start: str, remove: Callable[[], None], uploaders: list[str], more: str, sharable: str = ""
) -> None:
    """Show a saved upload, with the way to its first step and a button to delete it."""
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
            if sharable and access.is_instructor():
                _share_button(outline.step(start).data, sharable)


def _share_button(real: str, name: str) -> None:
    shared = class_data.shared.get(real)
    if shared and shared.name.endswith(name.removeprefix(OWN)):
        st.button("Stop sharing it", icon=":material/group_off:", on_click=session.workspace().share, args=(real, None))
        st.caption("Everyone on this server now uses these data.")
    elif st.button(
        "Share it with the class",
        icon=":material/group:",
        help="Everyone who can reach this server will see these data, in place of the lesson's.",
    ):
        session.workspace().share(real, name)
        # The instructor must see the same fits as the class.
        session.choose(stand=None)
        workshop().prepare_again()
        st.rerun()


def summary_in_words(summary: Summary, series: str, values: str, units: str) -> str:
    """A file's counts, years and total as Markdown, given the words for its series, values and units."""
    return (
        f"**{summary.series:,} {series}** and **{summary.observations:,} {values}**, from {summary.first_year} to "
        f"{summary.last_year}, adding up to {round(summary.total, 3):,.12g} {units}"
    )


def data_check(findings: Sequence[Finding], key: str) -> None:
    """Show what the data check found, with a download of every row concerned."""
    if not findings:
        st.success("The data check found nothing to set aside or to query.", icon=":material/check_circle:")
        return
    st.table(
        {
            "The data check found": [
                f"**{each.what}**" + (f" in {plain(each.file)}" if each.file else "") for each in findings
            ],
            "Times": [f"{each.count:,}" for each in findings],
            "Rows": [each.places(5) for each in findings],
            "Such as": [plain(", ".join(each.examples)) for each in findings],
            "What was done": [sentence(each.outcome) for each in findings],
        },
        border="horizontal",
    )

    def every_row() -> str:
        rows = [(each.file, row_in_words(row), each.what, each.outcome) for each in findings for row in each.rows]
        return safe_csv(pd.DataFrame(rows, columns=["file", "row", "found", "done"]))

    file_button("Every row concerned (CSV)", every_row, "data-check.csv", key, type="tertiary")
