import streamlit as st

from smc_core.models.series.forgetting import mixing
from smc_core.ui import controls, layout
from smc_core.ui.labs import forgetting
from smc_core.ui.player import play

with layout.lab("forgetting"):
    view = controls.views({"starts": "Two starts", "long": "The long run"})
    with st.sidebar:
        model = forgetting.choose_chain()
        if view == "long":
            options = {"n_particles": controls.particles(100, 10_000)}
        with st.expander("Length and seeds"):
            key, low, high, default = (
                ("long_steps", 100, 100_000, 3000) if view == "long" else ("steps", 10, 500, 50)
            )
            n_steps = controls.log_slider("Steps", key, low, high, default, help="Observations.")
            data_seed = controls.data_seed()
            if view == "long":
                repeats = controls.repeats(100, 1000)
                options |= {"seed": controls.seed(), **controls.resampling()}

    if view == "long":
        play(
            forgetting.long_run,
            model,
            n_steps,
            data_seed,
            repeats,
            options,
            script=forgetting.long_script,
        )
    else:
        play(forgetting.two_starts, model, n_steps, data_seed, script=forgetting.starts_script)
    layout.how_it_works("forgetting", mixing)
