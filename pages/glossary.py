import streamlit as st

from treegrowth.lesson import glossary, outline
from treegrowth.words import plain

wanted = st.text_input("Find a word or a symbol", placeholder="For example: divergence", width=360, live=True)
found = glossary.search(wanted)
with st.grid(min_column_width=300):
    for term in found:
        step = outline.step(term.page)
        with st.container(gap=None):
            st.markdown(f"**{plain(term.name)}.** {plain(term.meaning)}")
            label = f":small[Explained on page {step.number}, {step.name}]"
            st.page_link(step.file, label=label, icon=":material/arrow_forward:")
if not found:
    st.info("No entry has that word. Please try a shorter word, or another spelling.")
