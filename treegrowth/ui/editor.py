"""A text area dressed as a code editor."""

from collections.abc import Callable
from urllib.parse import quote

import streamlit as st

from treegrowth.lab.stanc import LONGEST_PROGRAM
from treegrowth.ui.streamlit_internals import css_class
from treegrowth.ui.widgets import saved_text

LINE_PIXELS, TOP_PIXELS, SPARE_LINES = 20, 10, 30


def _gutter(lines: int, marked: int | None) -> str:
    """The line numbers are a picture behind the text, so that they scroll with it."""
    numbers = "".join(f'<text x="34" y="{TOP_PIXELS + LINE_PIXELS * n - 6}">{n}</text>' for n in range(1, lines + 1))
    top = TOP_PIXELS + LINE_PIXELS * ((marked or 0) - 1)
    mark = f'<rect y="{top}" width="2400" height="{LINE_PIXELS}" fill="#e2590b" opacity="0.22"/>' if marked else ""
    size = f'width="2400" height="{TOP_PIXELS + LINE_PIXELS * lines}"'
    style = 'font-family="monospace" font-size="12" text-anchor="end" fill="#858c94"'
    return quote(f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>{mark}{numbers}</svg>')


def editor(stored: Callable[[], str], key: str, save: Callable[[str], None], marked: int | None) -> None:
    """Edit the program that `stored` reads, with one line marked."""
    st.html(f"""<style>[class*="{css_class(key)}"] textarea {{
      font: 13px/{LINE_PIXELS}px "Source Code Pro", monospace; white-space: pre; overflow-x: auto;
      padding: {TOP_PIXELS}px 8px 24px 46px;
      background: url("data:image/svg+xml,{_gutter(stored().count(chr(10)) + SPARE_LINES, marked)}") no-repeat local;
    }}</style>""")
    st.text_area(
        "Your Stan program",
        height=660,
        max_chars=LONGEST_PROGRAM,
        label_visibility="collapsed",
        **saved_text(key, stored, save),
    )
