"""`dtml site --stills`: the whole course, read in Chromium, and small courses with planted faults."""

import functools
import http.server
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import zipfile
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import numpy as np
import pytest
from docutils.core import publish_doctree
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import dtml
from dtml.course.cli import main
from dtml.course.site import build, folder, pages
from dtml.course.site.exercises import as_markdown
from dtml.course.site.folder import RECORD, publish
from dtml.course.site.reference import as_rst
from dtml.exercises.files import exercises
from tools.lab import open_page

ROOT = Path(__file__).parents[2]
LESSONS = sorted(ROOT.glob("notebooks/*.ipynb"))


def read(path):
    return path.read_text(encoding="utf-8")


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


def contents(root):
    return {path.relative_to(root).as_posix(): read(path) for path in root.rglob("*") if path.is_file()}


# The whole course


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    target = tmp_path_factory.mktemp("site") / "the λ course"
    with pytest.MonkeyPatch.context() as patch:
        for owner, name in [(socket.socket, "connect"), (socket, "getaddrinfo")]:
            patch.setattr(owner, name, lambda *_, **__: pytest.fail("the build used the network"))
        assert main(["site", "--stills", str(target)]) == 0
    return target


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_has_its_stills_answers_and_formulas(site, path):
    cells = nbformat.read(path, as_version=4).cells
    html = read(site / "notebooks" / f"{path.stem}.html")
    stills = [out for cell in cells for out in cell.get("outputs", ()) if "image/png" in out.get("data", ())]
    alts = [unescape(alt).split() for alt in re.findall(r'<img [^>]*?alt="([^"]*)"', html)]
    assert alts == [still.metadata["image/png"]["alt"].split() for still in stills]

    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    for exercise in exercises(path.name[:2]).values():
        prose += "\n".join(f"\n<details>{text}" for text in [*exercise.hints, exercise.why])
    assert html.count("<details>") == prose.count("<details>")
    assert html.count("<details") == html.count("</details>")
    assert "set(" not in "".join(re.findall("<!--.*?-->", html))
    formulas = re.findall(r"\$\$.+?\$\$|\$.+?\$", re.sub(r"`[^`]*`|\\\$", "", prose), re.DOTALL)
    assert html.count('class="math notranslate') == len(formulas)


def test_every_link_leads_somewhere_and_nothing_loads_from_elsewhere(site):
    texts = {path: read(path) for path in site.rglob("*.html")}
    ids = {path: set(re.findall(r' id="([^"]+)"', text)) for path, text in texts.items()}
    links = {
        (path if url.startswith("#") else path.parent, tag, url)
        for path, text in texts.items()
        for tag, url in re.findall(r'<(\w+) [^>]*?\b(?:href|src)="([^"]+)"', text)
    }
    assert len(links) > 1000
    for base, tag, url in links:
        link = urlsplit(unescape(url))
        if link.scheme or link.netloc:
            assert tag == "a", url
            continue
        target = Path(os.path.normpath(base / unquote(link.path)))
        assert target.is_file(), (base, url)
        assert not link.fragment or unquote(link.fragment) in ids[target], (base, url)


def test_the_manual_and_every_public_name_are_there(site):
    assert {path.stem for path in site.glob("docs/*.html")} == {path.stem for path in ROOT.glob("docs/*.md")}
    reference = "".join(map(read, site.glob("reference/*.html")))
    for module in (dtml, dtml.plots, dtml.judges):
        for name in set(module.__all__) - {"plots", "judges"}:
            assert f'id="{module.__name__}.{name}"' in reference
    assert 'id="dtml.SVM.fit"' in reference
    assert "½‖w‖² + C Σᵢ ξᵢ" in reference


@pytest.fixture(scope="module")
def reader(site, browser):
    """A page that reads the site from a server of our own, and a list of whatever went wrong in it."""

    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=site))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    origin, faults = f"http://127.0.0.1:{server.server_port}/", []

    def block(route):
        faults.append(route.request.url)
        route.abort()

    with server, open_page(browser) as page:
        page.route(re.compile(f"^(?!{re.escape(origin)})"), block)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("response", lambda reply: reply.status < 400 or faults.append(reply.url))
        yield page, origin, faults
        server.shutdown()


@pytest.fixture
def visit(reader):
    page, origin, faults = reader

    def visit(name, width=1400):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(origin + name)
        page.evaluate("async () => { await window.MathJax?.startup.promise; await document.fonts.ready }")
        return page

    faults.clear()
    yield visit
    assert [fault for fault in faults if not fault.endswith("favicon.ico")] == []


@pytest.mark.parametrize("width", [1400, 375])
def test_a_lesson_reads_offline_at_any_width(visit, width):
    page = visit("notebooks/15_support_vector_machines.html", width)
    assert page.locator("mjx-container").count() == page.locator(".math").count() > 20
    assert page.evaluate(
        "[...document.fonts].some(font => /MJXTEX/.test(font.family) && font.status == 'loaded')"
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.locator("article img").first.scroll_into_view_if_needed()
    page.wait_for_function(
        "(still => still.complete && still.width >= 640)(document.querySelector('article img'))"
    )

    answer = page.locator("details:not(.hide)").first.locator("p").first
    assert not answer.is_visible()
    page.locator("details:not(.hide) summary").first.click()
    assert answer.is_visible()


def test_mathjax_understands_every_formula(site, visit):
    html = "".join(map(read, site.glob("notebooks/*.html")))
    formulas = re.findall(r'class="math notranslate[^>]*>\s*\\[(\[](.*?)\\[)\]]</', html, re.DOTALL)
    assert len(formulas) == html.count('class="math notranslate')
    planted = [r"\frac{1}{", r"\nosuchcommand"]
    page = visit("notebooks/01_risk.html")
    failing = """all => all.filter(tex => /<merror|<mtext mathcolor="red"/.test(MathJax.tex2mml(tex)))"""
    assert page.evaluate(failing, [*{*map(unescape, formulas)}, *planted]) == planted


def test_navigation_goes_by_part_and_search_finds_a_lesson(visit):
    page = visit("index.html")
    parts = page.locator(".sidebar-tree .caption").all_text_contents()
    assert [part.split(":")[0] for part in parts] == [
        *["Part I", "Part II", "Part III", "Part IV", "Manual", "Reference"]
    ]
    links = page.locator(".sidebar-tree a[href^=notebooks]").evaluate_all("all => all.map(a => a.pathname)")
    assert [Path(link).stem for link in links] == [path.stem for path in LESSONS]
    page.fill(".sidebar-search", "Lagrangian slack")
    page.press(".sidebar-search", "Enter")
    excerpt = page.locator("ul.search li", has_text="15 · ").locator(".context").first.inner_text()
    assert not re.search(r"\\[a-z(]", excerpt)
    page.fill(".sidebar-search", "Chinstrap kilograms")
    page.press(".sidebar-search", "Enter")
    page.locator("ul.search").get_by_role("link", name="09 · Nearest neighbours").click()
    page.wait_for_url(re.compile("09_nearest_neighbors"))


def test_names_lead_to_the_reference_and_to_the_source(site):
    html = read(site / "notebooks" / "09_nearest_neighbors.html")
    assert 'href="../reference/features.html#dtml.Standardize"' in html
    assert 'href="../_modules/dtml/learners/local/neighbors.html#KNNClassifier"' in html
    assert "dtml.leave_one_out" not in html  # there it is a method that the student writes
    for path in site.glob("notebooks/*.html"):
        assert not re.findall(r'(?<!">)<code[^>]*><span class="pre">(dtml[\w.]*\?\?)', read(path)), path.name


def test_the_archive_builds_the_same_package_and_has_no_homework(site, tmp_path):
    with zipfile.ZipFile(site / "downloads" / "dtml.zip") as archive:
        archive.extractall(tmp_path)
        assert not [name for name in archive.namelist() if name.startswith("dtml/notebooks/homework")]
    assert (tmp_path / "dtml" / "start.py").read_bytes() == (ROOT / "start.py").read_bytes()
    contents = []
    for root, out in [(tmp_path / "dtml", tmp_path / "theirs"), (ROOT, tmp_path / "ours")]:
        command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", out]
        subprocess.run(command, cwd=root, check=True, capture_output=True)
        with zipfile.ZipFile(next(out.glob("*.whl"))) as wheel:
            contents.append(set(wheel.namelist()))
    assert contents[0] == contents[1]


def test_every_answer_that_can_be_typed_is_judged_as_python_judges_it(site, visit):
    page = visit("notebooks/09_nearest_neighbors.html")
    assert page.locator("p.exercise a[download]").count() == 2  # a function and a learner need Python
    box, verdict = (
        page.locator("form.exercise").first.get_by_label("Your answer"),
        page.locator("form output").first,
    )
    for typed in ("7/13", " 0,538 ", "53.8%", "0.5", "seven", "<b>1</b>"):
        box.fill(typed)
        box.press("Enter")
        assert (verdict.inner_text() == "Right.") == (typed.strip() in ("7/13", "0,538", "53.8%")), typed
    assert "<b>1</b>" in verdict.inner_text()

    check = """all => all.map(([asked, typed]) => {
        const form = document.querySelector("form.exercise");
        [form.dataset.asked, form.querySelector("input").value] = [asked, typed];
        form.requestSubmit();
        return form.querySelector("output").textContent;
    })"""
    cases = [
        (unescape(asked), repr(np.asarray(answer).tolist()), why)
        for exercise in exercises().values()
        for asked in re.findall('data-asked="(.*?)"', as_markdown(exercise, ""))
        for why, answer in {"Right.": exercise.judge.truth, **exercise.judge.mistakes}.items()
        if np.shape(answer) == np.shape(exercise.judge.truth)
    ]
    assert len(cases) > 100
    verdicts = zip(cases, page.evaluate(check, cases), strict=True)
    assert [(case, said) for case, said in verdicts if case[2] not in said] == []


# Small courses


def lesson(path, *cells):
    cells = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata={"language_info": {"name": "python"}}), path)


def two_lessons(lessons, *cells):
    lesson(lessons / "00_start.ipynb", "# Start", "## The map\n\n**Part I: all.**\n\n| [One](01_one.ipynb) |")
    lesson(lessons / "01_one.ipynb", "# One\n\nSee [the map](00_start.ipynb#The-map).", *cells)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    root = write(
        tmp_path / "checkout",
        {
            "README.md": "# Read me",
            "docs/a.md": "# A",
            "data/README.md": "# Data",
            "dtml/course/copies.py": "",
        },
    )
    two_lessons(root / "notebooks")
    monkeypatch.setattr(build, "bundled", lambda name: root / name)
    monkeypatch.setattr(pages, "write_reference", lambda source: [])
    return root


def refusal(target, capsys):
    before = contents(target) if target.is_dir() else target.exists()
    assert main(["site", "--stills", str(target)]) == 1
    assert (contents(target) if target.is_dir() else target.exists()) == before
    return capsys.readouterr().err


def test_cells_are_not_run_and_a_link_to_code_keeps_its_text(checkout, tmp_path):
    two_lessons(checkout / "notebooks", new_code_cell("raise SystemExit('it ran')"))
    write(checkout, {"docs/a.md": "# A\n\nRead [the code](../dtml/course/copies.py) in [dtml](../dtml)."})
    assert main(["site", "--stills", str(tmp_path / "out")]) == 0
    assert "Read the code in dtml." in read(tmp_path / "out" / "docs" / "a.html")


def test_broken_links_fail_the_build_and_are_all_named(checkout, tmp_path, capsys):
    two_lessons(checkout / "notebooks", "[a](02_gone.ipynb)", "[b](00_start.ipynb#No-heading) ![c](lost.png)")
    lesson(checkout / "notebooks" / "03_unmapped.ipynb", "# Three")
    write(checkout, {"docs/a.md": "# A\n\n[d](absent.md) [e](../dtml/removed.py)"})
    message = refusal(tmp_path / "out", capsys)
    for name in ["02_gone", "no-heading", "lost.png", "03_unmapped", "absent", "removed.py"]:
        assert name in message
    assert re.search(r"^notebooks.01_one\.ipynb, cell 2: .*02_gone", message, re.MULTILINE)


def test_a_failed_page_fails_the_build_and_leaves_the_old_site(checkout, tmp_path, capsys):
    out, lessons = tmp_path / "out", checkout / "notebooks"
    publish(write(tmp_path / "old", {"index.html": "old"}), out)
    two_lessons(lessons, "```{nonsense}\n```")
    assert "nonsense" in refusal(out, capsys)
    error = new_output("error", ename="KeyError", evalue="", traceback=[])
    two_lessons(lessons, new_code_cell("{}[0]", outputs=[error]))
    assert "01_one.ipynb, cell 2, is stored with an error: KeyError" in refusal(out, capsys)
    lesson(lessons / "01_one.ipynb", "No title")
    assert "01_one.ipynb does not begin with a title" in refusal(out, capsys)
    for damaged in ["{", "[]", "{}"]:
        write(lessons, {"01_one.ipynb": damaged})
        assert "01_one.ipynb cannot be read as a notebook" in refusal(out, capsys)


def test_it_builds_from_a_wheel(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    packages = write(tmp_path / "packages", {"docs/stray.md": "Another package left this here."})
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(packages)
    # Two lessons and two names are enough here, and save half a minute.
    shutil.rmtree(packages / "dtml" / "_notebooks")
    two_lessons(packages / "dtml" / "_notebooks")
    script = (
        "import dtml.course.cli; dtml.__all__, dtml.plots.__all__ = ['load'], ['bars'];"
        "raise SystemExit(dtml.course.cli.main(['site', '--stills', 'out']))"
    )
    env = os.environ | {"PYTHONPATH": str(packages)}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=env, check=True)
    out = tmp_path / "out"
    assert {path.name for path in out.glob("notebooks/*")} == {"00_start.html", "01_one.html"}
    assert 'id="dtml.load"' in read(out / "reference" / "datasets.html")
    assert "Palmer" in read(out / "data" / "README.html")
    assert (out / "_static" / "course.css").is_file()
    assert not (out / "docs").exists()


def test_a_missing_extra_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "myst_nb", None)
    message = refusal(tmp_path / "out", capsys)
    assert "missing: myst_nb" in message
    assert 'pip install ".[site]"' in message


@pytest.mark.parametrize("text", ["|x| and *a* and h*", "w_ or [1]_", r"A \ B", "the `k`th, (`a_*`) so::"])
def test_a_docstring_shows_as_typed(text):
    shown = publish_doctree(as_rst(text), settings_overrides={"halt_level": 1}).astext()
    assert shown == text.replace("`", "")


# The user's folder


def test_a_rebuild_replaces_and_removes_only_its_own_files(tmp_path):
    out = write(tmp_path / "out", {"CNAME": "mine", "a/notes": "mine", ".nojekyll": ""})
    publish(write(tmp_path / "1", {"a/page": "1", "a/stale": "1", "edited": "1", ".nojekyll": ""}), out)
    write(out, {"edited": "mine"})
    publish(write(tmp_path / "2", {"a/page": "2"}), out)
    files = contents(out)
    assert list(json.loads(files.pop(RECORD))["files"]) == ["a/page"]
    assert files == {"CNAME": "mine", "a/notes": "mine", ".nojekyll": "", "edited": "mine", "a/page": "2"}


@pytest.mark.parametrize("mine", ["index.html", "a/new", "a/new/inside", "b"])
def test_a_file_in_the_way_stops_everything(tmp_path, mine):
    out = tmp_path / "out"
    publish(write(tmp_path / "1", {"index.html": "1", "other": "1"}), out)
    before = contents(write(out, {mine: "mine"}))
    with pytest.raises(ValueError, match=f"edited since: {mine.removesuffix('/inside')}. Move them"):
        publish(write(tmp_path / "2", dict.fromkeys(["index.html", "other", "a/new", "b/new"], "2")), out)
    assert contents(out) == before


@pytest.mark.skipif(os.name == "nt", reason="making a link needs a privilege")
def test_it_does_not_write_through_a_link(tmp_path):
    out, elsewhere = write(tmp_path / "out", {"mine": ""}), write(tmp_path / "elsewhere", {"mine": ""})
    (out / "a").symlink_to(elsewhere)
    (out / "page").symlink_to(tmp_path / "nowhere")
    with pytest.raises(ValueError, match="since: a, page"):
        publish(write(tmp_path / "1", {"a/page": "1", "page": "1"}), out)
    assert contents(elsewhere) == {"mine": ""}


@pytest.mark.parametrize("writes", range(4))
def test_an_interrupted_build_can_be_finished(tmp_path, monkeypatch, writes):
    out, left, write_whole = tmp_path / "out", iter(range(writes)), folder.write_whole
    publish(write(tmp_path / "1", {"a": "1", "b": "1"}), out)
    with monkeypatch.context() as patch:
        patch.setattr(folder, "write_whole", lambda *what: (next(left), write_whole(*what)))
        with pytest.raises(StopIteration):
            publish(write(tmp_path / "2", {"a": "2", "c": "2"}), out)
    publish(write(tmp_path / "3", {"a": "3"}), out)
    assert contents(out) == {"a": "3", RECORD: read(out / RECORD)}


@pytest.mark.parametrize(
    ("record", "cause"),
    [("{", "damaged"), ('{"format": 1, "files": {"../x": []}}', "damaged"), ('{"format": 2}', "newer dtml")],
)
def test_an_unusable_record_is_refused(tmp_path, capsys, record, cause):
    assert cause in refusal(write(tmp_path, {RECORD: record}), capsys)


def test_a_file_is_not_a_folder(tmp_path, capsys):
    assert "is a file" in refusal(write(tmp_path, {"out": "mine"}) / "out", capsys)
