"""Lesson 23 in Chromium, from an upload to a file of decisions."""

import re

import numpy as np
import openpyxl
from playwright.sync_api import expect

from dtml.course.stills import VIEW
from tools.lab import eventually, pixels_of, start_all_cells

LESSON = "23_your_own_data.ipynb"
CHEAP, DEAR, TARGET = "$5 or $6", "<b>_dear", "=band $a$"
DECIDE, SAVE = "model.predict(new.X)", "dtml.save_decisions"
SHOW_EVERY_CELL = """() => {
    const notebook = jupyterapp.shell.currentWidget.content;
    notebook.notebookConfig = {...notebook.notebookConfig, windowingMode: "none"};
}"""


def run_all(page):
    prompts = page.locator(".jp-CodeCell .jp-InputPrompt")
    counts = map(int, re.findall(r"\d+", " ".join(prompts.all_text_contents())))
    last = max(counts) if page.locator(".dtml-explorer").count() else 0  # stored numbers do not count
    start_all_cells(page)
    expect(page.locator(".dtml-explorer")).to_have_count(2)
    expect(prompts.last).to_have_text(f"[{last + prompts.count()}]:")
    expect(page.get_by_text("| Idle")).to_be_visible()
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    expect(page.locator(".dtml-stale")).to_have_count(0)


def cell(page, code):
    """The one with this code in it."""
    return page.locator(".jp-CodeCell", has=page.locator(".cm-content", has_text=code))


def output(page, code):
    return cell(page, code).locator(".jp-OutputArea")


def run(page, *codes):
    for code in codes:
        prompt = cell(page, code).locator(".jp-InputPrompt")
        before = prompt.text_content()
        prompt.click()
        page.keyboard.press("ControlOrMeta+Enter")
        expect(prompt).not_to_have_text(before)
        expect(prompt).not_to_have_text("[*]:")


def upload(form, path):
    with form.page.expect_file_chooser() as chooser:
        form.get_by_role("button", name="Upload a file").click()
    chooser.value.set_files(path)


def test_a_student_brings_two_files_and_changes_every_form(desk, tmp_path):
    page, folder = desk.page, desk.folder
    sizes = np.random.default_rng(0).uniform(20, 120, 60)
    rows = [
        f"{CHEAP if x < 70 else DEAR};{x:.1f};{'Łódź' if i % 2 else 'Ulm'};agent {i // 3}"
        for i, x in enumerate(sizes)
    ]
    text = "\r\n".join(["Flats", f"{TARGET};size;town;agent", *rows]).replace(".", ",")
    (tmp_path / "old.csv").write_bytes(text.encode("cp1250"))
    (tmp_path / "new.csv").write_text("town,who,size\nUlm,=1+1,25.5\nBonn,007,110\n")
    (tmp_path / "wrong.csv").write_text("other,columns\n1,2\n")
    # Too long for one message, and still being read when the next cell is run.
    (tmp_path / "long.csv").write_text("note,town,size\n" + f"{'x' * 400},Ulm,30\n" * 30_000)
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(50_000_001)

    def refused(*codes):
        saved = set(folder.glob("*.xlsx"))
        expect(output(page, DECIDE)).to_contain_text("Out of date")
        run(page, *codes, SAVE)
        expect(output(page, SAVE)).to_contain_text("Nothing was saved")
        assert set(folder.glob("*.xlsx")) == saved

    desk.open(LESSON)
    page.evaluate(SHOW_EVERY_CELL)
    expect(page.get_by_text("| Idle")).to_be_visible()
    run_all(page)
    first, costs = output(page, "first = dtml.FileForm"), output(page, "dtml.CostForm")
    second, table = output(page, "second = dtml.FileForm"), output(page, "dtml.compare")
    upload(first, tmp_path / "huge.csv")
    expect(first).to_contain_text("the limit is 50,000,000 bytes")
    expect(table).to_contain_text("Out of date")
    expect(table.locator(".jp-OutputArea-child", has=page.locator("table"))).to_have_css("opacity", "0.3")
    upload(first, tmp_path / "old.csv")
    expect(first).to_contain_text("encoding=")
    first.get_by_label("encoding").select_option(label="cp1250 (Central Europe)")
    expect(first).to_contain_text("Łódź")
    first.get_by_label("target").select_option(index=0)
    expect(first).to_contain_text(f"The target '{TARGET}' has 2 classes: '{CHEAP}'")
    first.get_by_label("groups").select_option(label="agent")
    expect(first).to_contain_text("the same 'agent'")

    run_all(page)  # which must not forget the upload
    upload(second, tmp_path / "new.csv")
    expect(second).to_contain_text("Not seen before in 'town': 'Bonn'")
    refused()  # or it would save the stand-ins
    expect(table).not_to_contain_text("Out of date")

    upload(second, tmp_path / "long.csv")
    run(page, DECIDE)
    expect(output(page, DECIDE).locator("td")).to_have_text([CHEAP] * 5)
    expect(output(page, DECIDE)).not_to_contain_text("Out of date")
    upload(second, tmp_path / "wrong.csv")
    refused()
    upload(second, tmp_path / "new.csv")
    run(page, DECIDE)
    expect(output(page, DECIDE).locator("td")).to_have_text([CHEAP, DEAR])

    costs.get_by_role("textbox").nth(2).fill("2,5")
    page.keyboard.press("Tab")
    expect(costs).to_contain_text(f"truly {DEAR}, called {CHEAP}: 2.5")
    refused(DECIDE)
    first.get_by_label("leave out").select_option(label="town")
    expect(costs).to_contain_text("Out of date")

    run_all(page)  # which must keep the costs and the second file
    expect(costs.get_by_role("textbox").nth(2)).to_have_value("2,5")
    sliders = output(page, "dtml.explore_costs")
    expect(sliders.locator(".dtml-label").first).to_have_text(f"mistakes on {CHEAP} ×")
    before = pixels_of(sliders)
    sliders.get_by_role("slider").first.press("ArrowRight")
    eventually(lambda: pixels_of(sliders) != before)
    expect(page.locator(".jp-OutputArea mjx-container")).to_have_count(0)

    book = openpyxl.load_workbook(folder / "decisions.xlsx")
    assert list(book["decisions"].values) == [
        ("town", "who", "size", "decision"),
        ("Ulm", "=1+1", 25.5, CHEAP),
        ("Bonn", "007", 110, DEAR),
    ]
    assert book["decisions"]["B2"].data_type == "s"
    about = dict(book["about"].values)
    assert (about["source file"], about["learned from"], about["target"]) == ("new.csv", "old.csv", TARGET)
    assert f"truly {DEAR}, called {CHEAP}: 2.5" in about["costs"]
    expect(table.locator("tbody th").first).to_have_text(about["learner"])

    page.keyboard.press("ControlOrMeta+s")
    eventually(lambda: b"Form: new.csv" in (now := (folder / LESSON).read_bytes()) and b"nbformat_m" in now)
    assert VIEW.encode() not in (folder / LESSON).read_bytes()
