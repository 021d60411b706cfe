"""Settings and data at the edge of what is allowed get a picture or a message."""

import base64

import pytest
from page_runs import last_stats, open_page


@pytest.mark.parametrize("key", ["level_variance", "start_mean"])
def test_a_huge_parameter_is_drawn(key):
    assert "ESS" in last_stats(open_page("filters", {key: "1e300", "steps": "3"})[0])


def test_a_series_that_would_overflow_is_refused():
    series = base64.urlsafe_b64encode(b"1e200\n1\n2").decode()
    with pytest.raises(AssertionError, match="overflow"):  # how a page's message reaches a test
        open_page("filters", {"data": "own", "series": series})


def test_one_particle_does_not_predict_a_perfect_estimate():
    stats = last_stats(open_page("tempering", {"n": "1", "stages": "1"})[0])
    assert stats["predicted s.d."] == "large"
