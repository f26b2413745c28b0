"""Asking how a table is to be read, and showing what came of it."""

import re
from collections.abc import Sequence

import pandas as pd
import streamlit as st

from treegrowth.data.export import safe_csv
from treegrowth.data.reading import layout as layouts
from treegrowth.data.reading.files import File
from treegrowth.data.reading.findings import Finding, Summary
from treegrowth.data.reading.layout import CM_PER_UNIT, Layout
from treegrowth.data.reading.tables import Table, read_tables
from treegrowth.memo import memo
from treegrowth.refusal import Refusal
from treegrowth.ui.downloads import file_button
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
_propose = memo(layouts.propose)


def _pick_table(file: File, sheet: str | None, key: str) -> Table | None:
    tables = {table.sheet: table for table in read_tables(file)}
    if len(tables) == 1:
        return next(iter(tables.values()))
    start = list(tables).index(sheet) if sheet in tables else None
    return tables.get(
        st.selectbox("Which sheet?", list(tables), start, key=f"{key}_sheet", persist_state="page", width=360)
    )


def _years(table: Table, layout: Layout, start: Layout, key: str) -> tuple[str, ...]:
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
    return tuple(re.findall(r"[^\s,;]+", typed))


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


def confirm_layout(file: File, stored: Layout | None, with_years: bool = True) -> tuple[Table, Layout] | None:
    """Show the table beside a form that proposes how to read it. Return both, or None while a question is open."""
    key = f"read_{with_years}_{file.digest[:12]}"
    if (table := _pick_table(file, stored.sheet if stored else None, key)) is None:
        return None
    start = stored if stored and stored.sheet == table.sheet else _propose(table, with_years)
    left, right = st.columns([2, 3], gap="large")
    used = [*start.ids, *filter(None, [start.year]), *start.diameters]
    shown = list(dict.fromkeys([*used, *table.columns]))[:PREVIEW_COLUMNS] if len(table.columns) > 12 else table.columns
    right.dataframe(table.cells[shown].head(PREVIEW_ROWS).rename_axis("Row"), height=330)
    right.caption(
        f"The top of {plain(file.name)}, which has {len(table.cells):,} rows and {len(table.columns)} columns."
    )
    try:
        with left:
            layout = _form(table, start, with_years, f"{key}_{table.sheet}")
    except Refusal as refusal:
        st.error(plain(str(refusal)), icon=":material/error:")
        return None
    if missing := layouts.whats_missing(table, layout, with_years):
        st.warning(f"The file does not say **{plain(missing[0])}**. Please do, above.", icon=":material/help:")
        return None
    return table, layout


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
        rows = [(each.file, row, each.what, each.outcome) for each in findings for row in each.rows]
        return safe_csv(pd.DataFrame(rows, columns=["file", "row", "found", "done"]))

    file_button("Every row concerned (CSV)", every_row, "data-check.csv", key, type="tertiary")
