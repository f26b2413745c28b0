import tomllib

import streamlit as st

from treegrowth import places
from treegrowth.lesson import outline

terms = tomllib.loads((places.WORKSHOP_DATA / "glossary.toml").read_text("utf-8"))
wanted = st.text_input("Find a word", placeholder="Such as divergence", width=360, live=True).strip().casefold()
found = {term: entry for term, entry in terms.items() if wanted in f"{term} {entry[1]}".casefold()}
with st.grid(min_column_width=300):
    for term, (slug, meaning) in found.items():
        step = outline.step(slug)
        with st.container(gap=None):
            st.markdown(f"**{term}.** {meaning}")
            st.page_link(step.file, label=f":small[See {step.number}\\. {step.name}]", icon=":material/arrow_forward:")
if not found:
    st.info("No entry has that word. Try a shorter one.")
