"""The hub that we ship, with real accounts and passwords, through one student's week and past a classmate."""

import json
import os
import subprocess
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from tools.hub import ROOT, a_class, obstacle, running_hub
from tools.lab import eventually, pixels_of, request, start_all_cells

LESSON = "09_nearest_neighbors.ipynb"
CODE = """import dtml, numpy
try:
    numpy.empty(10**9)
except MemoryError:
    print("8 GB are refused")
dtml.explore(dtml.KNNClassifier(k=1), on=dtml.gallery("moons"), k=range(1, 40, 2))"""
ANSWER = "my_private_answer = 42"
PICTURE = "<svg xmlns='http://www.w3.org/2000/svg'><!-- my_private_answer --></svg>"


@pytest.fixture
def people():
    if os.environ.get("DTML_TEST_HUB") != "1":
        pytest.skip("It makes system accounts, and removes them. To allow that, set DTML_TEST_HUB=1 as root.")
    if reason := obstacle():
        pytest.fail(reason)
    with a_class(students=2) as people:
        yield people


@pytest.fixture
def hub(people):
    with running_hub(people) as hub:
        # The students' servers do without this optional module, whose import is half the time of a start.
        (stub := hub.lessons.parent / "rfc3987_syntax.py").write_text("raise ImportError")
        stub.chmod(0o644)
        yield hub


def log_in(client, hub, name, password):
    """By the login form, without a page. This starts their server."""
    client.get(f"{hub.origin}/hub/login")
    form = {"username": name, "password": password, "_xsrf": hub_cookie(client)}
    return client.post(f"{hub.origin}/hub/login", form=form)


def hub_cookie(client):
    cookies = client.storage_state()["cookies"]
    return next(each["value"] for each in cookies if (each["name"], each["path"]) == ("_xsrf", "/hub/"))


def drag_and_save(page, hub, student):
    page.goto(hub.origin)
    page.get_by_label("Username").fill(student.name)
    page.get_by_label("Password").fill(student.password)
    page.get_by_role("button", name="Sign in").click()
    page.locator(".jp-DirListing-item", has_text=LESSON).dblclick()
    start_all_cells(page)

    explorer = page.locator(".dtml-explorer").first
    caption, slider = explorer.locator(".dtml-caption"), explorer.locator("input[type=range]").first
    expect(caption).to_contain_text("risk")
    before, said = pixels_of(explorer), caption.text_content()
    slider.hover(position={"x": 8, "y": 8})
    page.mouse.down()
    box = slider.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 8, steps=5)
    page.mouse.up()
    expect(caption).not_to_have_text(said)
    eventually(lambda: pixels_of(explorer) != before)

    page.locator(".jp-CodeCell .cm-content").first.click()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text(f"\n{ANSWER}")
    page.keyboard.press("Control+s")
    folder = student.home / "my-lessons"  # Jupyter keeps a .~ file there until it has written the whole
    eventually(lambda: ANSWER.encode() in (folder / LESSON).read_bytes() and not any(folder.glob(".~*")))


def test_a_student_works_gets_a_correction_and_is_private(people, hub, page):
    student, classmate = people.students
    original, copy = hub.lessons / LESSON, student.home / "my-lessons" / LESSON
    lesson = nbformat.read(original, 4)
    lesson.cells = [nbformat.v4.new_markdown_cell("A misprnit."), nbformat.v4.new_code_cell(CODE)]
    nbformat.write(lesson, original)  # nbval runs the whole of each real one

    other = page.context.browser.new_context().request
    assert log_in(other, hub, student.name, classmate.password).status == 403
    assert log_in(other, hub, people.outsider.name, people.outsider.password).status == 403
    assert log_in(other, hub, classmate.name, classmate.password).ok

    drag_and_save(page, hub, student)
    assert {path.name for path in copy.parent.glob("*.ipynb")} == {
        p.name for p in hub.lessons.glob("*.ipynb")
    }
    assert copy.owner() == student.name
    printed, output = nbformat.read(copy, 4).cells[1].outputs
    assert "refused" in printed.text
    assert set(output.data) == {"image/png", "text/plain"}  # the still, without its widget

    # On the web: its owner can read each address, and neither a classmate nor a stranger can.
    (copy.parent / "plot.svg").write_text(PICTURE)
    (copy.parent / "plot.svg").chmod(0o644)  # so that only its folders keep it private
    mine, theirs = f"{hub.origin}/user/{student.name}", f"{hub.origin}/user/{classmate.name}"
    navigation = {"Sec-Fetch-Mode": "navigate"}
    eventually(lambda: other.get(f"{theirs}/lab", headers=navigation).url.startswith(theirs))
    assert "A misprnit" in other.get(f"{theirs}/files/my-lessons/{LESSON}", headers=navigation).text()
    for path in (
        f"files/my-lessons/{LESSON}",
        f"api/contents/my-lessons/{LESSON}",
        "voila/files/my-lessons/plot.svg",
    ):
        assert "my_private_answer" in page.request.get(f"{mine}/{path}", headers=navigation).text()
        assert other.get(f"{mine}/{path}", headers=navigation).status == 403
        assert b"my_private_answer" not in request(f"{mine}/{path}")[1]

    # On the machine, where a classmate's cells run.
    def can_read(account, path):
        done = subprocess.run(
            ["cat", path], user=account.name, group=account.name, extra_groups=[], capture_output=True
        )
        return done.returncode == 0

    assert can_read(student, copy)
    for path in (copy, copy.parent / "plot.svg", hub.state / "jupyterhub.sqlite"):
        assert path.exists()
        assert not can_read(classmate, path)
    family = [hub.process, *hub.process.children(recursive=True)]
    sockets = [each for process in family for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    (kernel,) = [each for each in family if "ipykernel_launcher" in each.cmdline()]
    assert kernel.username() == student.name
    assert json.loads(next(student.home.glob(".run/kernel-*.json")).read_bytes())["transport"] == "ipc"

    lesson.cells[0].source = "No misprint."
    nbformat.write(lesson, original)
    page.goto(f"{hub.origin}/hub/home")
    page.locator("#stop").click()
    expect(page.locator("#stop")).to_be_hidden()
    page.goto(f"{hub.origin}/hub/spawn?next=/user/{student.name}/lab/tree/my-lessons/{LESSON}")
    expect(page.locator(".jp-RenderedMarkdown")).to_contain_text("No misprint.")
    expect(page.locator(".jp-CodeCell .cm-content").first).to_contain_text(ANSWER)
    assert f"merged   {LESSON}" in (student.home / "updates.txt").read_text("utf-8")


def manage(people, *words):
    names = ["--group", people.group, "--marker", people.outsider.name]
    return subprocess.run(
        [sys.executable, ROOT / "hub" / "manage.py", *names, *words], capture_output=True, text=True
    )


def test_enrolling_makes_only_the_missing_accounts(people, tmp_path):
    table, passwords, new = tmp_path / "class.csv", tmp_path / "passwords", f"{people.group}-new"
    for wrong in ("007", people.outsider.name):
        table.write_text(f"id\n{new}\n{wrong}\n")
        assert wrong in manage(people, "enrol", table, passwords).stderr
        assert not passwords.exists()
    table.write_text(f"id\n{new.upper()}\n{people.students[0].name}\n")
    try:
        for _ in range(2):
            assert manage(people, "enrol", table, passwords).returncode == 0
        name, password = passwords.read_text().strip().split(":")
        assert name == new
        pytest.importorskip("pamela").authenticate(name, password)  # raises if it is wrong
        assert passwords.stat().st_mode & 0o077 == 0
    finally:
        subprocess.run(["userdel", "--remove", new], capture_output=True)


def test_homework_goes_out_and_comes_back_and_overwrites_nothing(people):
    marker, (student, classmate) = people.outsider, people.students
    for each in people.students:
        for name in (f"students/{each.name}/hw.ipynb", f"marks-1/feedback/{each.name}.txt"):
            (path := marker.home / "hw" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"for {each.name}")
    subprocess.run(["chown", "-R", marker.name, marker.home], check=True)
    mine, theirs = (each.home / "my-lessons" / "hw.ipynb" for each in people.students)

    assert manage(people, "give", "hw").returncode == 0
    assert (mine.owner(), mine.read_text()) == (student.name, f"for {student.name}")
    mine.write_text(ANSWER)
    assert manage(people, "give", "hw").returncode == 0

    theirs.unlink()
    theirs.symlink_to(mine)  # root could read it, and they cannot
    collected = manage(people, "collect", "hw", "in")
    assert collected.returncode == 1
    assert f"{classmate.name}:" in collected.stdout
    handed_in = {path.name: (path.owner(), path.read_text()) for path in (marker.home / "in").iterdir()}
    assert handed_in == {f"{student.name}.ipynb": (marker.name, ANSWER)}
    assert "exists" in manage(people, "collect", "hw", "in").stderr

    assert manage(people, "return", "hw/marks-1").returncode == 0
    assert (theirs.parent / "hw_marks-1.txt").read_text() == f"for {classmate.name}"
