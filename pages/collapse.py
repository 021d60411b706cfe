import streamlit as st

from smc_core.models.collapse import shortcut
from smc_core.ui import controls, layout
from smc_core.ui.labs.collapse import VIEWS
from smc_core.ui.player import play

with layout.lab("collapse"):
    view = VIEWS[controls.views({name: view.label for name, view in VIEWS.items()})]
    with st.sidebar:
        show, *arguments = view.choose()
    play(show, *arguments, script=view.script)
    layout.how_it_works("collapse", shortcut)
