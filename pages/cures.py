import streamlit as st

from smc_core.models.ring import METHODS
from smc_core.ui import controls, layout, take_away
from smc_core.ui.labs import cures
from smc_core.ui.player import play

with layout.lab("cures"):
    view = controls.views({"watch": "Watch", "race": "Race", "map": "Error map"})
    with st.sidebar:
        main = st.container()
        if view == "watch":
            shown = cures.choose_method("Filter in the picture", "shown", "bootstrap")
        elif view == "map":
            left = cures.choose_method("Left", "left", "block")
            right = cures.choose_method("Right", "right", "enkf")
            repeats = controls.repeats(30, 1000)
        contest = cures.choose_contest(view, main)

    if view == "watch":
        play(cures.watch, contest, shown)
        take_away.offer_script(cures.errors_script, contest)
    elif view == "race":
        play(cures.race, contest, script=cures.race_script)
    else:
        play(cures.error_map, contest, [left, right], repeats, script=cures.map_script)
    layout.how_it_works("cures", *METHODS.values())
