"""`dtml lab` for real, and a lesson worked in it with Chromium."""

import json
import re
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from dtml.course.stills import VIEW
from tools.lab import eventually, start_all_cells

pytestmark = pytest.mark.xdist_group("lab")


def test_it_listens_on_loopback_and_wants_its_token(lab):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="403"):
        direct.open(f"{lab.origin}/api/contents")
    with direct.open(f"{lab.origin}/api/contents?token={lab.token}") as reply:
        assert "00_start_here.ipynb" in [entry["name"] for entry in json.load(reply)["content"]]
    (info,) = lab.home.glob("runtime/jpserver-*.json")
    assert json.loads(info.read_bytes())["hostname"] == "127.0.0.1"


def test_a_student_works_lesson_00(lab, page):
    elsewhere = []
    page.route(
        re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), lambda r: (elsewhere.append(r.request.url), r.abort())
    )
    page.goto(lab.url)
    page.get_by_role("heading", name="A first look at the truth").scroll_into_view_if_needed()
    expect(page.locator(".jp-RenderedImage img").first).to_be_attached()  # the still, before anything has run

    start_all_cells(page)
    explorer = page.locator(".dtml-picture")
    expect(page.locator(".jp-InputPrompt").get_by_text("[6]:")).to_be_attached()
    page.locator(".jp-WindowedPanel-outer").evaluate("panel => panel.scrollTo(0, 900)")
    picture = explorer.locator("img")
    picture.scroll_into_view_if_needed()
    expect(explorer).to_contain_text("training risk 0.000")

    def frame():
        """The pixels that the browser has decoded."""
        return picture.evaluate("""async image => {
            await image.decode().catch(() => {});
            const canvas = Object.assign(document.createElement("canvas"), {width: 450, height: 218});
            canvas.getContext("2d").drawImage(image, 0, 0, 450, 218);
            return image.complete && image.naturalWidth ? canvas.toDataURL() : null;
        }""")

    start = eventually(frame)
    handle = page.locator(".widget-slider .noUi-handle").first
    handle.hover()
    page.mouse.down()
    box = handle.bounding_box()
    page.mouse.move(box["x"] + 500, box["y"], steps=25)
    page.mouse.up()
    expect(page.locator(".widget-readout").first).to_have_text("99")
    expect(explorer).to_contain_text("true risk 0.199")  # a fast drag ends on the last value
    eventually(lambda: frame() not in (None, start))

    page.get_by_role("button", name="Reset").click()
    eventually(lambda: frame() == start)

    size = picture.bounding_box()
    picture.click(position={"x": 0.40 * size["width"], "y": 0.55 * size["height"]})  # an A among the Bs
    stale = eventually(lambda: (now := frame()) != start and now)
    eventually(
        lambda: frame() not in (None, start, stale)
    )  # the grey curve is refilled with no further event

    before = (lab.folder / "00_start_here.ipynb").read_bytes()
    page.keyboard.press("ControlOrMeta+s")
    saved = eventually(
        lambda: (
            (now := (lab.folder / "00_start_here.ipynb").read_bytes()) != before
            and b"nbformat_minor" in now
            and now
        )
    )
    assert b"image/png" in saved
    assert VIEW.encode() not in saved
    assert b'"output_type": "error"' not in saved
    assert elsewhere == []
    expect(page.get_by_text("Jupyter news")).to_have_count(0)
    expect(page.get_by_title(re.compile("Voil"))).to_have_count(0)
