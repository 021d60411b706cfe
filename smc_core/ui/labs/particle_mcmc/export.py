"""Downloads of the draws that a view has made so far."""

import threading
from typing import Any

import numpy as np
import streamlit as st
from cachetools import LRUCache

from smc_core import mcmc
from smc_core.ui.labs.particle_mcmc.problems import Problem
from smc_core.ui.streams import fingerprint

# The settings fix the draws, so visitors with the same settings can share them.
_latest: LRUCache[str, mcmc.Posterior] = LRUCache(4)
_lock = threading.Lock()


def remember_latest(problem: Problem, options: dict[str, Any], posterior: mcmc.Posterior) -> None:
    with _lock:
        _latest[fingerprint((problem, options))] = posterior


def downloads(problem: Problem, options: dict[str, Any]) -> None:
    def posterior() -> mcmc.Posterior:
        with _lock:
            latest = _latest.get(fingerprint((problem, options)))
        return latest or mcmc.sample_posterior(problem.target(), **options)

    def netcdf() -> bytes:
        return bytes(posterior().to_datatree().to_netcdf(engine="h5netcdf"))

    def table() -> str:
        chosen = posterior()
        rows = chosen.to_datatree()["posterior"].to_dataset().to_dataframe()
        return rows.assign(log_likelihood=np.ravel(chosen.log_likelihoods)).to_csv()

    style: dict[str, Any] = {"on_click": "ignore", "icon": ":material/download:"}
    with st.container(horizontal=True):
        text = "Open it with arviz.from_netcdf. It carries the verdict."
        st.download_button("Chains for ArviZ", netcdf, "chains.nc", help=text, **style)
        st.download_button("Draws as CSV", table, "draws.csv", help="A row a draw.", **style)
