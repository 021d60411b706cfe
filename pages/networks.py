import streamlit as st

from smc_core.models.network import peeling
from smc_core.ui import controls, layout
from smc_core.ui.inference_link import inference_link
from smc_core.ui.labs import networks
from smc_core.ui.player import play

VIEWS = {
    "once": "Run once",
    "repeat": "Repeat",
    "growth": "Growth",
    "ages": "Ages",
    "curve": "Likelihood",
    "methods": "All methods",
    "size": "By size",
    "cost": "By time",
}

with layout.lab("networks"):
    view = controls.views(VIEWS)
    editor_box = st.container()
    with st.sidebar:
        view_box, graph_box = st.container(), st.container()
        theta_box, tuning = st.expander("θ = (π, p, q, r)"), st.expander("Tuning and seeds")
        with graph_box:
            if view == "size":
                theta = networks.choose_theta(theta_box)
            else:
                problem = networks.choose_problem(editor_box, theta_box, tuning)
        with view_box:
            if view not in ("growth", "ages", "cost"):
                n_particles = controls.particles(high=10_000)
            if view in ("once", "repeat"):
                method, options, run = networks.choose_method(tuning)
            if view == "curve":
                axes = networks.choose_axes(tuning)
            if view in ("repeat", "methods", "size", "cost"):
                repeats = controls.repeats(200 if view == "repeat" else 30, high=1000)
        with tuning:
            data_seed = networks.choose_data_seed() if view == "size" else 0
            seed = controls.seed()
        inference_link(problem="network")

    if view in ("once", "repeat"):
        run |= {"n_particles": n_particles, "seed": seed}
    match view:
        case "once":
            play(networks.peel, problem, method, options, run, script=networks.run_script)
        case "repeat":
            play(
                networks.repeats,
                problem,
                method,
                options,
                run,
                repeats,
                script=networks.repeat_script,
            )
        case "growth":
            play(networks.growth, problem, seed)
        case "ages":
            play(networks.ages, problem)
        case "curve":
            play(
                networks.likelihood, problem, *axes, n_particles, seed, script=networks.curve_script
            )
        case "methods":
            play(networks.methods, problem, n_particles, repeats, seed)
        case "size":
            play(networks.sizes, theta, data_seed, n_particles, repeats, seed)
        case "cost":
            play(networks.cost, problem, repeats, seed)
    layout.how_it_works("networks", peeling)
