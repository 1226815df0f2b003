"""Lesson 23 in Chromium, from an upload to a file of decisions."""

import re

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect

from dtml.course.stills import VIEW
from tools.lab import eventually, show_every_cell, start_all_cells

pytestmark = pytest.mark.xdist_group("own data")
LESSON = "23_your_own_data.ipynb"
CHEAP, DEAR, TARGET = "$5 or $6", "<b>_dear", "=band $a$"


def open_lesson(lab, page):
    show_every_cell(lab.home)
    page.goto(f"{lab.origin}/lab/tree/{LESSON}?token={lab.token}")
    expect(page.get_by_text("| Idle")).to_be_visible()


def run_all(page):
    prompts = page.locator(".jp-CodeCell .jp-InputPrompt")
    counts = map(int, re.findall(r"\d+", " ".join(prompts.all_text_contents())))
    last = max(counts) if page.locator(".dtml-picture").count() else 0  # stored numbers do not count
    start_all_cells(page)
    expect(page.locator(".dtml-picture")).to_have_count(2)
    expect(prompts.last).to_have_text(f"[{last + prompts.count()}]:")
    expect(page.get_by_text("| Idle")).to_be_visible()
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)


def output(page, code):
    """Of the cell with this code in it."""
    return page.locator(".jp-CodeCell", has=page.locator(".cm-content", has_text=code)).locator(
        ".jp-OutputArea"
    )


def upload(form, path):
    with form.page.expect_file_chooser() as chooser:
        form.get_by_role("button", name="Upload a file").click()
    chooser.value.set_files(path)


def test_a_student_brings_two_files(lab, page, tmp_path):
    sizes = np.random.default_rng(0).uniform(20, 120, 60)
    rows = [f"{CHEAP if x < 70 else DEAR};{x:.1f};{'Köln' if i % 2 else 'Ulm'}" for i, x in enumerate(sizes)]
    text = "\r\n".join(["Flats", f"{TARGET};size;town", *rows]).replace(".", ",")
    (tmp_path / "old.csv").write_bytes(text.encode("cp1252"))
    (tmp_path / "new.csv").write_text("town,who,size\nUlm,=1+1,25.5\nBonn,007,110\n")
    (tmp_path / "long.csv").write_text("note,y\n" + f"{'x' * 1000},a\n" * 12_000)  # too long for one message
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(50_000_001)

    open_lesson(lab, page)
    run_all(page)
    first, costs = output(page, "first = dtml.FileForm"), output(page, "dtml.CostForm")
    upload(first, tmp_path / "huge.csv")
    expect(first).to_contain_text("the limit is 50,000,000 bytes")
    upload(first, tmp_path / "long.csv")
    expect(first).to_contain_text("long.csv: 12000 rows")
    upload(first, tmp_path / "old.csv")
    expect(first).to_contain_text("old.csv: 60 rows")
    first.get_by_role("combobox").select_option(index=0)
    expect(first).to_contain_text(f"The target '{TARGET}' has 2 classes: '{CHEAP}'")

    run_all(page)  # which must not forget the upload
    expect(costs).to_contain_text(f"truly {DEAR}, called {CHEAP}: 1")
    costs.get_by_role("spinbutton").nth(2).fill("4")
    page.keyboard.press("Tab")
    expect(costs).to_contain_text(f"truly {DEAR}, called {CHEAP}: 4")
    second = output(page, "second = dtml.FileForm")
    upload(second, tmp_path / "new.csv")
    expect(second).to_contain_text("Not seen before in 'town': 'Bonn'")

    run_all(page)
    expect(costs.get_by_role("spinbutton").nth(2)).to_have_value("4")
    sliders = output(page, "dtml.explore_costs")
    expect(sliders.locator(".widget-label").first).to_have_text(f"mistakes on {CHEAP} ×")
    before = sliders.locator("img").get_attribute("src")
    sliders.locator(".noUi-handle").first.press("ArrowRight")
    expect(sliders.locator("img")).not_to_have_attribute("src", before)
    expect(output(page, "model.predict(new.X)").locator("td")).to_have_text([CHEAP, DEAR])
    expect(page.locator(".jp-OutputArea mjx-container")).to_have_count(0)

    sheet = openpyxl.load_workbook(lab.folder / "decisions.xlsx").active
    assert list(sheet.values) == [
        ("town", "who", "size", "decision"),
        ("Ulm", "=1+1", 25.5, CHEAP),
        ("Bonn", "007", 110, DEAR),
    ]
    assert sheet["B2"].data_type == "s"

    page.keyboard.press("ControlOrMeta+s")
    eventually(
        lambda: b"Form: new.csv" in (now := (lab.folder / LESSON).read_bytes()) and b"nbformat_m" in now
    )
    assert VIEW.encode() not in (lab.folder / LESSON).read_bytes()
