from functools import partial

import streamlit as st

from smc_core.models.tempering import tempered
from smc_core.ui import controls, layout
from smc_core.ui.labs import tempering
from smc_core.ui.player import play
from smc_core.ui.schedule_editor import schedule_editor

VIEWS = {
    "once": "Run once",
    "inspect": "Inspect",
    "repeat": "Repeat",
    "race": "Race",
    "optimise": "Optimise",
}

with layout.lab("tempering"):
    view = controls.views(VIEWS)
    editor_box = st.container()
    with st.sidebar:
        name = controls.choice("Target", "target", tempering.TARGETS, help="What to sample.")
        n_particles = 1 if view == "optimise" else controls.particles(1000, high=20_000)
        choice = tempering.choose_target_schedule(name)
        view_box = st.container()
        with st.expander("The target", expanded=name == "ising"):
            problem = tempering.choose_problem(name, editor_box)
        with st.expander("Moves, resampling and seed"):
            sampler, seed = tempering.choose_sampler(problem, choice), controls.seed()
        with view_box:
            freezable = view not in ("race", "optimise")
            freeze = freezable and tempering.choose_freezing(sampler, view == "repeat")
    setup = tempering.Setup(problem, choice, sampler, freeze, n_particles, seed)

    if view == "once":
        play(tempering.tempering_run, setup, script=tempering.run_script)
        schedule_editor(choice)
        if problem.modes is not None:
            tempering.mode_editor(problem.modes)
    elif view == "inspect":
        play(tempering.tempering_inspection, setup, script=tempering.inspection_script)
    elif view == "repeat":
        with view_box:
            repeats = controls.repeats()
        play(tempering.tempering_repeats, setup, repeats, script=tempering.repeat_script)
    elif view == "race":
        with view_box:
            text = "Annealing is one chain under your schedule. One chain alone stays at β = 1."
            everyone = list(tempering.RIVALS)
            rivals = controls.choices("Rivals", "rivals", tempering.RIVALS, everyone, help=text)
            repeats = controls.repeats(30, high=200)
        play(tempering.tempering_race, setup, rivals, repeats)
        table = partial(tempering.race_table, setup, rivals)
        st.download_button(
            "Download the stages", table, "stages.csv", "text/csv", on_click="ignore"
        )
    else:
        with view_box:
            text = "For the one chain. Half go on your schedule, and half past β = 1."
            n_moves = controls.log_slider("Moves in all", "budget", 20, 10**6, 2000, help=text)
            text = "The higher, the more nearly the chain ends by only climbing."
            final_beta = controls.log_slider("Final β", "final", 1.0, 1000.0, 20.0, help=text)
        play(tempering.annealing_run, setup, n_moves, final_beta, script=tempering.annealing_script)
    layout.how_it_works("tempering", tempered)
