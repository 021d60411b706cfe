import streamlit as st

from smc_core.engine.mcmc import loop
from smc_core.ui import controls, layout, take_away
from smc_core.ui.labs import particle_mcmc as lab
from smc_core.ui.player import play

VIEWS = {
    "chains": "Chains",
    "diagnostics": "Diagnostics",
    "tuner": "Tuner",
    "sizes": "N = 5, 50, 500",
    "mistake": "A tempting mistake",
    "ancestors": "Ancestor sampling",
    "normal": "Bernstein-von Mises",
}


def sample(view: str) -> None:
    editor_box, is_main = st.container(), view in ("chains", "diagnostics")
    with st.sidebar:
        top_box = st.container()
        needs = "" if is_main else "paths" if view == "ancestors" else "noise"
        problem = lab.choose_problem(editor_box, needs)
        with st.expander("Sampler and seed"):
            gibbs = is_main and problem.has_paths
            options = {} if needs == "paths" else lab.choose_sampler(view, gibbs)
            options["seed"] = controls.seed()
            if view in ("sizes", "mistake", "ancestors"):
                text = "For each chain. A slow likelihood gets fewer."
                draws = controls.log_slider("Most draws", "draws", 500, 20_000, 10_000, help=text)
            text = "Lays independent draws, made with the exact likelihood, over the chains'."
            can_check = view == "chains" and len(problem.names) == 1
            rejection = can_check and controls.toggle("Rejection sampling", "rejection", help=text)
        with top_box:
            if view == "ancestors" or options.get("sampler") == "gibbs":
                text = "For conditional SMC. With ancestor sampling a few are enough."
                options["n_particles"] = controls.log_slider(
                    "Particles", "m", 2, 1000, 10, help=text
                )
            elif view not in ("tuner", "sizes") and problem.method != "exact":
                options["n_particles"] = lab.choose_particles()
            watched = "" if view in ("chains", "tuner") else lab.choose_watched(problem.names)

    if view == "chains":
        play(lab.live_chains, problem, options, rejection)
    elif view == "diagnostics":
        play(lab.diagnostics, problem, options, watched)
    elif view == "tuner":
        play(lab.tuner, problem, options)
        lab.use_tuned_particles()
    elif view == "sizes":
        play(lab.particle_counts, problem, options, watched, draws)
    elif view == "mistake":
        play(lab.tempting_mistake, problem, options, watched, draws)
    else:
        play(
            lab.ancestor_sampling, problem, options["n_particles"], options["seed"], watched, draws
        )
    if is_main:
        lab.downloads(problem, options)
        take_away.offer_script(lab.chains_script, problem, options)


with layout.lab("particle_mcmc"):
    if (view := controls.views(VIEWS)) == "normal":
        with st.sidebar:
            hmm = lab.choose_hmm()
        play(lab.normal_curve, **hmm)
    else:
        sample(view)
    layout.how_it_works("particle_mcmc", loop)
