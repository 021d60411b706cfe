import streamlit as st

from smc_core.models.collapse import shortcut
from smc_core.ui import controls, layout
from smc_core.ui.labs.collapse import VIEWS
from smc_core.ui.player import play

with layout.lab("collapse"):
    view = controls.views({name: label for name, (label, _) in VIEWS.items()})
    with st.sidebar:
        show, *arguments = VIEWS[view][1]()
    play(show, *arguments)
    layout.how_it_works("collapse", shortcut)
