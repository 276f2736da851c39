"""The entry point for `streamlit run` on your own machine. deploy/ has a plain script too."""

import streamlit as st

from rnnviz.hosts.streamlit import main

app = st.App(main.page, **main.prepare())
