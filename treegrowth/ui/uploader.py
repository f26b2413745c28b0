"""A file uploader that keeps its files while it is out of sight, which Streamlit's own does not."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from treegrowth.data.reading.files import LARGEST_FILE_MB, File
from treegrowth.words import listed, plain


@dataclass
class _Given:
    round: int = 0
    """Part of the widget's key, since only a new key empties it."""
    earlier: list[File] = field(default_factory=list)
    """Given before the widget was last out of sight, so it no longer shows them."""
    shown: list[File] = field(default_factory=list)


def _given(key: str) -> _Given:
    return st.session_state.setdefault(f"{key}_given", _Given())


def empty_uploaders(*keys: str) -> None:
    """Let go of the files that were given to these uploaders."""
    for key in keys:
        st.session_state[f"{key}_given"] = _Given(_given(key).round + 1)


def move_files(files: list[File], source: str, target: str) -> None:
    """Take files that were given to the wrong uploader to the right one."""
    others = [file for file in _given(source).earlier + _given(source).shown if file not in files]
    empty_uploaders(source, target)
    _given(source).earlier, _given(target).earlier = others, files


def uploaded(label: str, key: str, several: bool = False) -> list[File]:
    """Show a file uploader, and return the files that it has been given."""
    given = _given(key)
    widget = f"{key}_{given.round}"
    if widget not in st.session_state:
        given.earlier, given.shown = given.earlier + given.shown, []
    found: Any = st.file_uploader(label, accept_multiple_files=several, key=widget, max_upload_size=LARGEST_FILE_MB)
    files = [File(each.name, each.getvalue()) for each in (found if several else [found]) if each]
    # What has been read from a file is remembered for as long as the same object lives.
    if files != given.shown:
        given.shown = files
    if files:
        given.earlier = [old for old in given.earlier if several and old.name not in {new.name for new in files}]
    if given.earlier:
        with st.container(horizontal=True, vertical_alignment="center"):
            names = listed([f"**{plain(file.name)}**" for file in given.earlier])
            st.markdown(f"You have already given {names}.", width="content")
            st.button("Start again", on_click=empty_uploaders, args=(key,), key=f"{key}_again", icon=":material/close:")
    return given.earlier + given.shown
