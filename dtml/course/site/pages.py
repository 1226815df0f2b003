"""What Sphinx reads: the lessons and the manual, laid out as in a checkout so that their links hold."""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import nbformat

from dtml.course.copies import is_source
from dtml.course.site.downloads import ARCHIVE, write_downloads
from dtml.course.site.lesson import as_page, read_lesson
from dtml.course.site.recordings import recordings
from dtml.course.site.reference import write_reference

FROM_ARCHIVE = f"""<a href="downloads/{ARCHIVE}" download>Download the course</a>, and unpack it.
With Python 3.11 or newer, run this in its folder:

```sh
python3 start.py
```

If the `dtml` package is installed already, run `dtml lab`."""
FROM_PACKAGE = "With the `dtml` package installed, run `dtml lab`."


def write_pages(course: Path, data: Path, own: Path | None, live: bool, source: Path, site: Path) -> None:
    """`own` is a folder of lessons to show in place of the course's. What needs no Sphinx goes to `site`."""
    paths = sorted(own.glob("[!.]*.ipynb") if own else course.glob("[0-9][0-9]_*.ipynb"))
    if not paths:
        raise ValueError(f"There is no notebook in {own or course}.")
    lessons = {path: read_lesson(path) for path in paths}
    recorded = recordings(lessons) if live else {}
    (source / "notebooks").mkdir(parents=True)
    texts = []
    for path, notebook in lessons.items():
        page = as_page(path, notebook, recorded.get(path), site / "frames")
        texts.append("\n".join(cell.source for cell in page.cells if cell.cell_type == "markdown"))
        for cell in page.cells if own else ():
            if cell.cell_type == "markdown":
                cell.source = _with_its_files(cell.source, own or course, paths, source / "notebooks")
        nbformat.write(page, source / "notebooks" / path.name)
    shutil.copytree(data, source / "data", ignore=shutil.ignore_patterns("*.gz"))

    clone = course.parent if is_source(course) else None  # a wheel has no manual
    write_downloads(paths, clone, site / "downloads")
    names = [f"notebooks/{path.name}" for path in paths]
    contents = {
        **({"Lessons": names} if own else {"": names[:1], **_parts(texts[0])}),
        "Manual": [*(_write_manual(clone, source) if clone else []), "data/README.md"],
        "Reference": write_reference(source),
    }
    index = Path(__file__).with_name("index.md").read_text(encoding="utf-8")
    index = index.replace("<!-- how to run it -->", FROM_ARCHIVE if clone else FROM_PACKAGE)
    trees = "\n".join(_toctree(caption, pages) for caption, pages in contents.items())
    (source / "index.md").write_text(index.replace("<!-- contents -->", trees), encoding="utf-8")


def _with_its_files(text: str, folder: Path, lessons: list[Path], copies: Path) -> str:
    """Copy the images that an instructor's text shows. A link to any other file keeps only its words."""

    def keep(link: re.Match[str]) -> str:
        file = (folder / unquote(link[3])).resolve()
        if link[1] and file.is_file() and file.is_relative_to(folder):
            (copy := copies / file.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
        return link[0] if link[1] or file in lessons else link[2]

    return re.sub(r"(!?)\[([^\[\]]*)\]\(([^():#\s]+)(?:#[\w-]+)?\)", keep, text)


def _toctree(caption: str, pages: list[str]) -> str:
    options = [":maxdepth: 1", *([f':caption: "{caption}"'] if caption else [])]
    return "\n".join(["```{toctree}", *options, "", *pages, "```"])


def _parts(text: str) -> dict[str, list[str]]:
    """The lessons of each part, from the map in lesson 00."""
    pieces = re.split(r"^\*\*(Part [IVX]+: .*?)\.?\*\*", text, flags=re.MULTILINE)[1:]
    return {
        title: [
            f"notebooks/{name}" for name in re.findall(r"^\| *\[.*?\]\((\w+\.ipynb)\)", table, re.MULTILINE)
        ]
        for title, table in zip(pieces[::2], pieces[1::2], strict=True)
    }


def _write_manual(root: Path, source: Path) -> list[str]:
    """The README and docs/, with the pages in the order in which the README names them."""
    shutil.copytree(root / "docs", source / "docs")
    shutil.copy(root / "README.md", source)
    readme = (root / "README.md").read_text(encoding="utf-8")
    pages = sorted(f"docs/{path.name}" for path in root.glob("docs/*.md"))
    pages.sort(key=lambda page: readme.rfind(f"]({page})") % (len(readme) + 1))  # not named: last
    for page in ["README.md", *pages]:
        (source / page).write_text(_without_code_links(root / page, source / page), encoding="utf-8")
    return ["Installing and running <README.md>", *pages]


def _without_code_links(original: Path, copy: Path) -> str:
    """A link to a file that is in the checkout but not on the site, such as a test, keeps only its text."""

    def keep(link: re.Match[str]) -> str:
        elsewhere = (original.parent / link[2]).exists() and not (copy.parent / link[2]).is_file()
        return link[1] if elsewhere else link[0]

    return re.sub(r"\[([^\[\]]+)\]\(([\w./-]+)(?:#[\w-]+)?\)", keep, original.read_text(encoding="utf-8"))
