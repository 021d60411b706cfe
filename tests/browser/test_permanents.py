import pytest
from playwright.sync_api import expect


def expect_permanent(lab, text):
    expect(lab.player.locator("dt:text-is('exact permanent') + dd")).to_have_text(text)


@pytest.mark.parametrize("method", ["guided", "is", "dpf"])
def test_each_method_counts_the_tilings_of_a_board(open_lab, method):
    lab = open_lab(
        f"permanents?matrix_source=board&rows=4&columns=4&n=5000&method={method}"
    ).finish()
    assert lab.stats["exact permanent"] == "36"
    assert lab.number("this run") == pytest.approx(36, rel=0.15)


def test_no_edit_is_lost(open_lab):
    lab = open_lab("permanents?matrix_source=banded&size=2&width=0").ready()
    lab.unfold("Edit the matrix")
    lab.press("Type")
    lab.type("row 1, column 2", 2)
    lab.type("row 2, column 1", 3)
    expect_permanent(lab, "7")
    expect_permanent(open_lab(lab.page.url), "7")

    lab.press("Click")
    lab.page.get_by_label("row 1, column 1").click()
    expect_permanent(lab, "6")
    lab.page.locator("[data-node='row 1']").click()
    lab.page.locator("[data-node='column 2']").click()
    expect_permanent(lab, "0")
    assert "No matching" in lab.caption
    lab.press("Undo")
    expect_permanent(lab, "6")


def test_a_matrix_market_upload_gets_its_exact_integer(open_lab, tmp_path):
    entries = [f"{i} {j}" for i in range(1, 22) for j in range(1, 22)]
    path = tmp_path / "ones.mtx"
    path.write_text(
        "\n".join(["%%MatrixMarket matrix coordinate pattern general", "21 21 441", *entries])
    )
    lab = open_lab("permanents?matrix_source=own").ready()
    lab.upload(path)
    expect_permanent(lab, "51,090,942,171,709,440,000")


def test_negative_entries_get_the_exact_method(open_lab):
    lab = open_lab("permanents?matrix_source=own").ready()
    lab.type("Or paste it", "1 -2\n3 4")
    expect_permanent(lab, "-2")
    assert "negative" in lab.caption
