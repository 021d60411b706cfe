"""The button that takes a lab's data and model to the Particle MCMC lab."""

import streamlit as st

from smc_core.ui import settings

_PAGE = "particle_mcmc"
_NOT_THE_PROBLEM = (
    "view",
    "n",
    "method",
    "proposal",
    "merge",
    "threshold",
    "scheme",
    "repeats",
    "lesson",
)


def inference_link(problem: str) -> None:
    """That lab draws this one's controls for the problem, so it can take this one's settings."""
    text = "Opens the Particle MCMC lab with these data and this model."
    if st.button("Infer the parameters", help=text, icon=":material/arrow_forward:"):
        settings.copy_to(_PAGE)
        settings.update(_PAGE, problem=problem, **dict.fromkeys(_NOT_THE_PROBLEM))
        st.switch_page(f"pages/{_PAGE}.py", query_params=settings.link(_PAGE))
