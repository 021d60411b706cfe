"""The home page: `streamlit run app.py`."""

import streamlit as st

from smc_core.ui import controls, home, layout, server
from smc_core.ui.lessons.catalogue import catalogue
from smc_core.ui.player import play

# Streamlit imports this file once to find the server, and then runs it for each visitor.
if __name__ != "__main__":
    app = st.App(__file__, **server.OPTIONS)
else:
    with layout.lab("home"):
        course = catalogue(layout.LABS)
        with st.sidebar:
            st.markdown(
                "Sequential Monte Carlo answers hard questions with a crowd of weighted guesses, "
                "called particles. How many does this one need?"
            )
            n_particles, seed = controls.particles(100, 10_000), controls.seed()
            st.markdown(
                "[The course](#the-course) is a path of short lessons: predict, run, and see why. "
                "[The labs](#the-labs) are open for your own questions and your own data."
            )
        play(home.demonstration, n_particles, seed)

        st.subheader("The course", anchor="the-course")
        home.path(course)
        st.subheader("The labs", anchor="the-labs")
        home.gallery()
