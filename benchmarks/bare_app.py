"""The least that an app with torch and a chart must load."""

import plotly.graph_objects as go
import streamlit as st
import torch

st.plotly_chart(go.Figure(go.Heatmap(z=torch.rand(5, 4).numpy())))
