"""Visitors who share a server."""

from playwright.sync_api import expect


def test_visitors_do_not_see_each_others_data(open_lab):
    owner = open_lab("permanents?matrix_source=own").ready()
    owner.type("Or paste it", "1 2\n3 4")
    expect(owner.player).to_contain_text("exact permanent10")
    assert open_lab("permanents?matrix_source=own").ready().stats["exact permanent"] == "44"


def test_a_dropped_connection_resumes_its_run(open_lab):
    link = "filters?steps=1000&seed=4"
    lab = open_lab(link)
    lab.page.add_init_script(
        """const Real = WebSocket;
        window.WebSocket = class extends Real {
            constructor(...given) { super(...given); window.socket = this; }
        };"""
    )
    lab.page.reload()
    lab.ready().press("Pause")
    lab.page.evaluate("socket.close()")
    assert lab.finish().stats == open_lab(link).finish().stats


def test_labels_stay_text(open_lab):
    lab = open_lab("filters?data=own").ready()
    label = "**b** :red[x] :smile: $x$ <i>y</i> www.example.org [z](z)"
    lab.type("Or paste it", f"{label}\n1.5\n2.5\n3.5")
    note = lab.page.get_by_test_id("stSidebar").get_by_text("Read 3 values")
    assert label[:25] in note.inner_text().replace("\u2060", "")
    assert note.locator("*").count() == 0
