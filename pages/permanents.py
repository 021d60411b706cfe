import streamlit as st

from smc_core.models.permanent import particles
from smc_core.ui import controls, layout, take_away
from smc_core.ui.labs import permanents
from smc_core.ui.matrix_input import matrix_input
from smc_core.ui.player import play

with layout.lab("permanents"):
    view = controls.views({"once": "Run once", "repeat": "Repeat"})
    editor_box = st.container()
    with st.sidebar:
        n_particles = controls.particles(high=20_000)
        method = controls.choice(
            "Method", "method", permanents.METHODS, help="How each row's column is chosen."
        )
        repeats = controls.repeats() if view == "repeat" else 0
        matrix = matrix_input(editor_box)
        with st.expander("Resampling and seed"):
            options = permanents.choose_options(method)
            options |= {"n_particles": n_particles, "seed": controls.seed()}

    if view == "once":
        play(permanents.permanent_run, matrix, method, options, permanents.board_shape(matrix))
        take_away.offer_script(permanents.run_script, matrix, method, options)
    else:
        play(permanents.permanent_repeats, matrix, method, options, repeats)
        take_away.offer_script(permanents.repeat_script, matrix, method, options, repeats)
    layout.how_it_works("permanents", particles)
