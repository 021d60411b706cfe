"""What every page shares: its title, the menu of labs, its link and its error messages."""

import html
import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from smc_core.errors import InputError
from smc_core.ui import player, settings, take_away
from smc_core.ui.controls import plain
from smc_core.ui.lessons import card
from smc_core.ui.paths import ASSETS
from smc_core.ui.warm_up import warming_up

# In the order of a course: each lab's script in pages/, its title, and what it shows.
LABS = {
    "importance": (
        "Importance sampling",
        "Draw from the wrong distribution, and weight to mend it.",
    ),
    "resampling": ("Resampling", "Copy the heavy particles and drop the light, five ways."),
    "filters": (
        "Particle filters",
        "Track a hidden state, with the exact filter behind the cloud.",
    ),
    "forgetting": (
        "Forgetting",
        "Why a filter's error stays level for ever, and when it does not.",
    ),
    "collapse": ("Weight collapse", "In high dimensions, one particle takes all the weight."),
    "cures": ("Beating collapse", "Five filters race on a field with up to a thousand sites."),
    "tempering": ("Tempering", "Draw a schedule, and see which stage wastes your particles."),
    "permanents": ("Permanents", "Count perfect matchings by growing them a row at a time."),
    "alpha_permanents": ("α-permanents", "Weight each cycle by α, from determinant to permanent."),
    "boson": ("Boson process", "A clustered point pattern whose density is an α-permanent."),
    "networks": ("Networks", "A network's likelihood, found by growing it backwards."),
    "particle_mcmc": ("Particle MCMC", "Exact posteriors from noisy likelihoods, tuned live."),
}
_HOME = ("SMC Lab", "Learn and tune Sequential Monte Carlo, with the truth beside every estimate.")


def _begin(name: str, title: str) -> bool:
    """Start a page, and say whether the visitor has just arrived."""
    st.set_page_config(title, ASSETS / "icon.svg", "wide")
    st.html(ASSETS / "style.css")
    if arrived := settings.enter(name):
        player.stop_all()
    return arrived


@contextmanager
def _errors_as_messages() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        st.error(plain(error))


@contextmanager
def standalone(title: str) -> Iterator[None]:
    """Wrap a script that is run by itself: a lab without the menus and the lessons."""
    _begin("standalone", title)
    st.html(f'<header class="smc-title"><h1>{html.escape(title)}</h1></header>')
    with _errors_as_messages():
        yield
    settings.leave()


@contextmanager
def lab(name: str) -> Iterator[None]:
    """Wrap a page's whole script. An `InputError` from inside becomes a message."""
    title, summary = _HOME if name == "home" else LABS[name]
    arrived = _begin(name, title)
    menus = st.sidebar.container(horizontal=True, gap="xsmall")
    with menus.popover("All labs", width="stretch"):
        st.page_link("app.py", label="Home")
        for other, (label, about) in LABS.items():
            st.page_link(f"pages/{other}.py", label=label, help=about)
        _projector_mode()
    st.html(f'<header class="smc-title"><h1>{title}</h1><p>{summary}</p></header>')
    with card.around_page(LABS, arrived), _errors_as_messages():
        yield
    if name in LABS:
        with menus:
            take_away.menu(LABS)
    settings.leave()
    if warming_up():
        with st.sidebar:
            _compiling_notice()


def _projector_mode() -> None:
    text = "Larger type on every page. Space plays and pauses, and the arrow keys step."
    if st.toggle("Projector mode", key="widget-projector", persist_state="session", help=text):
        st.html("<style>html { font-size: 20px !important; }</style>")


@st.fragment(run_every=5)
def _compiling_notice() -> None:
    if warming_up():
        st.info("Compiling the labs' kernels in the background. This happens once per install.")
    else:
        st.rerun()  # without this fragment, and so without its timer


def how_it_works(name: str, *sources: Any) -> None:
    """The lab's explanation, assets/explanations/<name>.md, and the code of the running model."""
    # Each fold is filled only while it is open, since formulas delay a page's first picture.
    if (box := _fold("How it works", "how")).open:
        box.markdown((ASSETS / "explanations" / f"{name}.md").read_text("utf-8"))
    if (box := _fold("The model's source", "source")).open:
        box.code("\n\n".join(inspect.getsource(source) for source in sources), "python")


def _fold(label: str, key: str) -> Any:
    return st.expander(label, key=settings.widget_key(key), on_change="rerun")
