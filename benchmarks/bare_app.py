"""The least that an app with torch must load. Like our first screen, it needs no Plotly."""

import streamlit as st
import torch

st.text(str(torch.rand(5, 4)))
