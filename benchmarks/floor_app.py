"""The least that a Streamlit app can do: one slider, one line of text."""

import streamlit as st

st.text(f"value {st.slider('Hidden units', 1, 64, 5, key='hidden')}")
