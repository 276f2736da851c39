"""A plain script, for Streamlit Community Cloud, which installs the requirements beside it.

Streamlit runs all of it again for each change that a visitor makes.
"""

import os
import sys
from pathlib import Path

import streamlit as st

ROOT = str(Path(__file__).parents[1])
if ROOT not in sys.path:
    sys.path.insert(0, ROOT)
# A second worker would not fit in the smallest memory allowance.
os.environ.setdefault("RNNVIZ_WORKERS", "1")

from rnnviz.hosts.streamlit import main  # noqa: E402

# The host turns tracebacks on, and a config file can't turn them off.
st.set_option("client.showErrorDetails", "none")
main.script()
