import streamlit as st

from smc_core.ui import controls, layout
from smc_core.ui.inference_link import inference_link
from smc_core.ui.labs import filters
from smc_core.ui.player import play

with layout.lab("filters"):
    view = controls.views({"once": "Run once", "repeat": "Repeat"})
    with st.sidebar:
        n_particles = controls.particles()
        method_box, problem_box = st.container(), st.container()
        parameters, tuning = st.expander("Model parameters"), st.expander("Resampling and seed")
        with problem_box:
            problem = filters.choose_problem(parameters)
        with method_box:
            options = filters.choose_method(problem.model, tuning)
            repeats = controls.repeats() if view == "repeat" else 0
        with tuning:
            options |= {"n_particles": n_particles, "seed": controls.seed()}
        inference_link(problem="series")

    if view == "once":
        play(filters.filter_run, problem, options, script=filters.run_script)
    else:
        play(filters.filter_repeats, problem, options, repeats, script=filters.repeat_script)
    layout.how_it_works("filters", filters.particle_class(problem.model))
