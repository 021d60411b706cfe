"""Each view's script prints that view's numbers. The browser tests take each lab's first view."""

from urllib.parse import parse_qsl

import pytest
from page_runs import assert_script_prints, last_stats, open_page

LINKS = [
    "importance?quantity=tail&proposal=normal&centre=4",
    "importance?view=rate&repeats=20",
    "importance?view=rate&repeats=20&proposal=target",
    "importance?view=walk&threshold=0.5",
    "resampling?children=5",
    "resampling?view=steps&scheme=residual",
    "filters?view=repeat&data=nile&repeats=20",
    "forgetting?view=long&long_steps=200&repeats=20",
    "collapse?n=100",
    "collapse?view=figure&repeats=100",
    "collapse?view=map&most=1000&repeats=20",
    "collapse?view=cost&n=20&repeats=20",
    "collapse?view=spectrum&variables=100",
    "collapse?view=surface&k=2&space=20&samples=50&growing=1",
    "collapse?view=ensemble&members=10",
    "cures?watch_sites=10&steps=10&model=lorenz",
    "cures?view=race&race_sites=10&n=50",
    "cures?view=map&steps=10&repeats=10&n=50",
    "tempering?schedule=even&target=ising&n=100",
    "tempering?schedule=ess&freeze=1&target=gaussian&d=5&n=100",
    "tempering?view=inspect&schedule=ess&n=100",
    "tempering?view=repeat&repeats=10&n=100",
    "tempering?view=optimise&target=ising&coupling=-1&budget=200",
    "permanents?view=repeat&repeats=20",
    "permanents?method=adaptive&size=5&n=200",
    "permanents?method=annealing&size=5&n=10&view=repeat&repeats=10&schedule=even",
    "alpha_permanents?view=repeat&repeats=20",
    "alpha_permanents?alpha=-0.5",
    "boson?view=likelihood&true_count=10",
    "networks?view=repeat&method=smc&repeats=20",
    "networks?view=curve&nodes=10",
    "particle_mcmc?steps=20&view=diagnostics",
    "particle_mcmc?problem=boson&true_count=5&free_alpha=alpha",
]


@pytest.mark.parametrize("link", LINKS)
def test_the_script_prints_the_last_frames_numbers(link, tmp_path, capsys):
    lab, query = link.split("?")
    show, write = open_page(lab, dict(parse_qsl(f"{query}&seed=3")))
    (tmp_path / "script.py").write_text(write(), "utf-8")
    assert_script_prints(last_stats(show), tmp_path / "script.py", capsys)


def test_a_comparison_does_not_offer_the_script_of_another_view():
    assert open_page("alpha_permanents", {"view": "compare"})[1] is None
