import streamlit as st

from smc_core.engine import resampling as schemes
from smc_core.models.offspring import Families
from smc_core.ui import controls, layout
from smc_core.ui.labs import resampling
from smc_core.ui.player import play

with layout.lab("resampling"):
    view = controls.views(
        {"schemes": "Five ways", "rounds": "Many rounds", "steps": "Step by step"}
    )
    editor_box = st.container()
    with st.sidebar:
        weights = resampling.choose_weights(editor_box)
        if view == "schemes":
            text = "Thinning has work to do only when there are fewer children than parents."
            n_children = controls.slider("Children", "children", 1, 16, 6, 1, help=text)
        else:
            precision = resampling.choose_precision()
        if view == "rounds":
            n_rounds = controls.slider("Rounds", "rounds", 5, 200, 40, 5, help="Generations.")
        elif view == "steps":
            scheme = controls.scheme()
        seed = controls.seed()

    if view == "schemes":
        play(resampling.side_by_side, weights, n_children, seed, script=resampling.noise_script)
    elif view == "rounds":
        play(resampling.rounds, weights, precision, n_rounds, seed, script=resampling.rounds_script)
    else:
        play(
            resampling.step_by_step,
            weights,
            precision,
            scheme,
            seed,
            script=resampling.steps_script,
        )
    layout.how_it_works("resampling", schemes if view == "schemes" else Families)
