import streamlit as st

from smc_core.models.boson import intensity
from smc_core.ui import controls, layout, take_away
from smc_core.ui.inference_link import inference_link
from smc_core.ui.labs import boson
from smc_core.ui.player import play

with layout.lab("boson"):
    view = controls.views(
        {"intensity": "Intensity", "clustering": "Clustering", "likelihood": "Likelihood"}
    )
    editor_box = st.container()
    with st.sidebar:
        model_box, pattern_box = st.container(), st.container()
        more = st.expander("Window, kernel and seed")
        with pattern_box:
            pattern = boson.choose_pattern(more)
        with model_box:
            if view == "clustering":
                model = None
            else:
                model = boson.choose_model(pattern, more)
                n_particles = controls.particles(300, high=10_000, low=10)
        with more:
            seed = controls.seed()
        inference_link(problem="boson")
    boson.edit_pattern(pattern, editor_box)

    if model is None:
        play(boson.clustering_show, pattern, seed)
    elif view == "intensity":
        play(boson.intensity_show, pattern, model, n_particles, seed)
    else:
        play(boson.likelihood_show, pattern, model, n_particles, seed)
    if model:
        take_away.offer_script(boson.script, view, pattern, model, n_particles, seed)
    layout.how_it_works("boson", intensity)
