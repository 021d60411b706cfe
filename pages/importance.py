import streamlit as st

from smc_core.models.importance import Walk, importance_sample
from smc_core.ui import controls, layout
from smc_core.ui.labs import importance
from smc_core.ui.player import play

with layout.lab("importance"):
    view = controls.views({"once": "Draw once", "rate": "Repeat", "walk": "Step after step"})
    editor_box = st.container()
    with st.sidebar:
        importance.offer_examples()
        text = "Each extra digit of accuracy takes a hundred times as many."
        n_draws = controls.log_slider("Draws", "n", 30, 100_000, 1000, help=text)
        problem = importance.choose_problem(editor_box, with_quantity=view != "walk")
        with st.expander("Steps, resampling and seed" if view == "walk" else "Repeats and seed"):
            if view == "walk":
                n_steps = controls.slider("Steps", "steps", 2, 60, 20, 1, help="Of each walk.")
                options = {"n_particles": n_draws, **controls.resampling(threshold=0.0)}
            elif view == "rate":
                repeats = controls.repeats(high=2000)
            seed = controls.seed()

    if view == "once":
        play(importance.draw_once, problem, n_draws, seed, script=importance.draw_script)
    elif view == "rate":
        play(importance.error_rate, problem, n_draws, repeats, seed, script=importance.rate_script)
    else:
        options["seed"] = seed
        play(importance.walks, problem, n_steps, options, script=importance.walk_script)
    layout.how_it_works("importance", Walk if view == "walk" else importance_sample)
