import streamlit as st

from smc_core.models.permanent import cycle_by_cycle
from smc_core.ui import controls, layout, take_away
from smc_core.ui.labs import alpha_permanents as lab
from smc_core.ui.player import play

with layout.lab("alpha_permanents"):
    view = controls.views({"once": "Run once", "repeat": "Repeat", "compare": "Compare methods"})
    editor_box = st.container()
    with st.sidebar:
        alpha = lab.choose_alpha()
        n_particles = controls.particles(high=20_000)
        method = "guided"
        if view != "compare":
            text = "How each row's column is chosen."
            method = controls.choice("Method", "method", lab.METHODS, help=text)
        repeats = 0 if view == "once" else controls.repeats(200 if view == "repeat" else 30)
        matrix, places = lab.choose_matrix(editor_box)
        with st.expander("Resampling and seed"):
            options = {} if view == "compare" else lab.choose_options(method)
            options |= {"n_particles": n_particles, "seed": controls.seed()}

    if exact_only := alpha <= 0 or (matrix < 0).any():
        play(lab.exact_only, matrix, alpha)
    elif view == "once":
        play(lab.cycles_run, matrix, places, alpha, method, options)
    elif view == "repeat":
        play(lab.cycles_repeats, matrix, alpha, method, options, repeats)
    else:
        play(lab.comparison, matrix, alpha, repeats, **options)
    if exact_only or view != "compare":
        take_away.offer_script(lab.script, matrix, alpha, method, options, repeats)
    layout.how_it_works("alpha_permanents", cycle_by_cycle)
