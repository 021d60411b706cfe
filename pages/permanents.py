import streamlit as st

from smc_core.models.matchings import cooling
from smc_core.models.permanent import particles
from smc_core.ui import controls, layout, take_away
from smc_core.ui.labs import permanents
from smc_core.ui.matrix_input import matrix_input
from smc_core.ui.player import play
from smc_core.ui.schedule_editor import schedule_editor

VIEWS = {"once": "Run once", "repeat": "Repeat", "compare": "Compare", "bias": "Bias"}

with layout.lab("permanents"):
    view, chained = controls.views(VIEWS), True
    if view in ("compare", "bias"):
        with st.sidebar:
            repeats, seed = controls.repeats(30, high=500), controls.seed()
        play(permanents.comparison if view == "compare" else permanents.convergence, repeats, seed)
    else:
        editor_box = st.container()
        with st.sidebar:
            particles_box, methods = st.container(), permanents.METHODS | permanents.CHAIN_METHODS
            method = controls.choice("Method", "method", methods, help="How matchings are drawn.")
            chained = method in permanents.CHAIN_METHODS
            with particles_box:
                n_particles = controls.particles(1000 if chained else 200, high=20_000)
            repeats = controls.repeats(50 if chained else 200) if view == "repeat" else 0
            schedule_box = st.container()
            matrix = matrix_input(editor_box)
            tuning = st.expander("Moves and seed" if chained else "Resampling and seed")
        board = permanents.board_shape(matrix)

        if chained:
            settings = permanents.choose_cooling(matrix, method, schedule_box, tuning)
            if view == "once":
                play(permanents.cooling_run, settings, n_particles, board)
                take_away.offer_script(permanents.cooling_script, settings, n_particles, 0)
                schedule_editor(settings.choice)
            else:
                play(
                    permanents.cooling_repeats,
                    settings,
                    n_particles,
                    repeats,
                    script=permanents.cooling_script,
                )
        else:
            with tuning:
                options = permanents.choose_options(method)
                options |= {"n_particles": n_particles, "seed": controls.seed()}
            if view == "once":
                play(permanents.permanent_run, matrix, method, options, board)
                take_away.offer_script(permanents.run_script, matrix, method, options)
            else:
                play(
                    permanents.permanent_repeats,
                    matrix,
                    method,
                    options,
                    repeats,
                    script=permanents.repeat_script,
                )
    layout.how_it_works("permanents", cooling if chained else particles)
