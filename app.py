"""The home page: `streamlit run app.py`."""

import streamlit as st

from smc_core import LocalLevel
from smc_core.ui import layout
from smc_core.ui.labs import filters
from smc_core.ui.labs.filters.inputs import Problem
from smc_core.ui.player import play

with layout.lab("home"):
    with st.sidebar:
        st.markdown(
            "These particles are tracking a hidden level through noisy observations. Blue is what "
            "they believe. Orange is the exact answer, as it is in every lab."
        )
    model = LocalLevel(level_variance=1, noise_variance=4, start_mean=0, start_variance=10)
    problem = Problem(model, model.simulate(150, seed=3)[1])
    play(filters.filter_run, problem, {"method": "bootstrap", "n_particles": 100})

    st.subheader("The labs", anchor=False)
    with st.container(horizontal=True):
        for name, (title, summary) in layout.LABS.items():
            with st.container(border=True, width=290, height="stretch"):
                st.page_link(f"pages/{name}.py", label=f"**{title}**")
                st.caption(summary)
