"""Streamlit panels that the pages share."""
