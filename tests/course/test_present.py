"""`dtml present` for real, on an instructor's edited copy of lesson 15."""

import json
import re
import urllib.error
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from playwright.sync_api import expect

from dtml.base.files import bundled
from dtml.course.cli import main
from dtml.course.present import find_lesson
from tools.lab import eventually, request, serving

ORIGINAL = bundled("notebooks") / "15_support_vector_machines.ipynb"
CROWDED = """
presets = {f"the moment numbered {k}": {"k": k} for k in range(1, 6)}
dtml.explore(dtml.KNNClassifier(), on=blobs, k=range(1, 9), costs=True, presets=presets)
"""
# What is on the slide, and which parts are cut off by the screen's edge, the footer or a scrolling box.
LOOK = """() => {
    const bottom = document.querySelector("footer").getBoundingClientRect().top + 2;
    const parts = ".shown, .shown :is(mjx-math, table, pre, img, button, [role=slider], .dtml-caption)";
    const cut = [...document.querySelectorAll(parts)].filter(part => {
        const box = part.getBoundingClientRect();
        const scrolls = part.matches(".widget") && part.scrollHeight > part.clientHeight + 1;
        return scrolls || box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > bottom;
    });
    const picture = document.querySelector(".shown .dtml-stage img");
    return {
        cut: cut.map(part => part.outerHTML.slice(0, 200)),
        text: [...document.querySelectorAll(".shown")].map(piece => piece.innerText).join(" "),
        formulas: document.querySelectorAll(".shown:not(.echo) mjx-container[display]").length,
        echoes: document.querySelectorAll(".echo mjx-container[display]").length,
        picture: picture ? picture.getBoundingClientRect().width / innerWidth : 0,
    };
}"""


def test_a_number_means_the_working_copy_if_there_is_one(tmp_path):
    assert find_lesson("15", tmp_path) == ORIGINAL
    assert find_lesson("5", tmp_path) == find_lesson("05", tmp_path)
    (tmp_path / ORIGINAL.name).write_bytes(ORIGINAL.read_bytes())
    assert find_lesson("15", tmp_path) == tmp_path.resolve() / ORIGINAL.name


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ("99", r"(?s)There is no lesson 99.*15 support vector machines"),
        ("svm", "neither a lesson's number"),
        ("absent.ipynb", "nor an existing .ipynb file"),
        ("cut.ipynb", "cut.ipynb is damaged"),
        ("other.ipynb", "is not a notebook"),
    ],
)
def test_a_bad_lesson_gets_a_clear_message(wanted, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("cut.ipynb").write_bytes(ORIGINAL.read_bytes()[:500])
    Path("other.ipynb").write_text("{}")
    assert main(["present", wanted]) == 1
    assert re.search(message, capsys.readouterr().err)


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    notebook = nbformat.read(ORIGINAL, 4)
    for cell in notebook.cells:
        cell.source = cell.source.replace("width = ...", "print('my answer')")
    notebook.cells += [
        new_markdown_cell("## My own part"),
        new_code_cell("raise ValueError('<b>no</b> such file')"),
        new_code_cell(CROWDED),
    ]
    path = tmp_path_factory.mktemp("my λ lessons") / "my talk.ipynb"
    nbformat.write(notebook, path)
    path.with_name("private.png").write_bytes(b"a photograph")
    return path


@pytest.fixture(scope="module")
def server(copy, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    # A user's own configuration must not be able to open the slides up. (127.0.0.2 is loopback too.)
    careless = {
        "Voila": {"ip": "127.0.0.2", "token": "", "base_url": "/elsewhere/", "root_dir": str(home)},
        "FileContentsManager": {"root_dir": str(home), "preferred_dir": "/no/such/folder"},
        "PasswordIdentityProvider": {"token": ""},
    }
    for name in ("voila.json", "jupyter_config.json", "jupyter_server_config.json"):
        (home / name).write_text(json.dumps(careless))
    with serving(home, "present", copy) as server:
        yield server


def process():
    (presenter,) = [child for child in psutil.Process().children() if "present" in child.cmdline()]
    return presenter


def test_it_listens_on_loopback_and_wants_its_token(server):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for query in ("", "?token=wrong"):
        with direct.open(f"{server.origin}/{query}") as reply:
            assert urlsplit(reply.url).path == "/login"
    with pytest.raises(urllib.error.HTTPError, match="403"):
        direct.open(f"{server.origin}/voila/files/private.png")
    assert {c.laddr.ip for c in process().net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize(
    "place", ["", "files/", "voila/files/", "voila/render/", "voila/static/", "api/contents/"]
)
def test_nothing_in_the_lessons_folder_is_served_without_the_token(server, place):
    assert b"a photograph" not in request(f"{server.origin}/{place}private.png")[1]
    assert b"My own part" not in request(f"{server.origin}/{place}my%20talk.ipynb")[1]


def test_a_lecture(copy, server, offline_page):
    page, before = offline_page, {path: path.read_bytes() for path in copy.parent.iterdir()}
    count, heading, press = page.locator("#count"), page.locator("#deck header"), page.keyboard.press
    page.goto(server.url)
    expect(page.locator("#waiting")).to_have_count(0)
    expect(page.locator(".dtml-stage img")).to_have_count(5)
    assert server.token not in page.url

    def walk():
        press("Home")
        seen = []
        for _ in range(int(count.inner_text().split("/")[1])):
            seen.append(page.evaluate(LOOK))
            press("PageDown")
        assert [slide["cut"] for slide in seen if slide["cut"]] == []
        assert min(slide["picture"] for slide in seen if slide["picture"]) > 0.55
        return seen, " ".join(slide["text"] for slide in seen)

    seen, text = walk()
    assert sum(slide["formulas"] for slide in seen) == ORIGINAL.read_text(encoding="utf-8").count("$$") // 2
    assert any(slide["echoes"] for slide in seen if "Now substitute" in slide["text"])
    assert [word for word in ("$", "def draw", "How wide is", "my answer", "Your turn") if word in text] == []
    assert "ValueError: <b>no</b> such file" in text
    expect(page.locator("#failures")).to_have_text("1 cell failed")
    first = next(i for i, slide in enumerate(seen) if slide["picture"])
    assert all("How many times worse" in slide["text"] for slide in seen[first - 1 : first + 1])
    assert "Turn the street" in seen[first + 1]["text"]

    press("m")
    page.get_by_role("button", name="The dual problem").click()
    expect(heading).to_have_text(re.compile("^The dual problem"))
    press("1")
    press("ArrowRight")
    caption = page.locator(".shown .dtml-caption")
    expect(caption).to_contain_text("width 0.25")
    page.locator(".shown [role=slider]").focus()
    press("ArrowRight")  # the slider's key
    expect(caption).not_to_contain_text("width 0.25")
    expect(count).to_contain_text(f"{first + 1} /")
    press("PageDown")  # the clicker's key
    expect(count).to_contain_text(f"{first + 2} /")
    expect(page.locator(".shown .widget-readout")).to_have_text(re.compile("^.18$"))

    page.set_viewport_size({"width": 1920, "height": 1080})
    page.wait_for_function("document.querySelector('#deck').getBoundingClientRect().width === 1920")
    handle, track = page.locator(".shown [role=slider]"), page.locator(".shown .noUi-base").bounding_box()
    handle.hover()
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"] / 2, track["y"], steps=3)
    page.mouse.up()
    expect(page.locator(".shown .widget-readout")).to_have_text("27")  # scaling has not misled the slider
    press("Escape")
    press("t")
    assert "The worst line errs" not in text
    assert "The worst line errs" in walk()[1]
    assert {path: path.read_bytes() for path in copy.parent.iterdir()} == before

    assert len(process().children()) == 1
    page.unroute_all()  # or the browser would hold back the leaving page's last request
    page.goto("about:blank")
    eventually(lambda: not process().children())  # the page has taken its kernel with it
