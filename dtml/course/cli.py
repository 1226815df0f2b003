"""The command line."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from dtml import __version__
from dtml.base.files import bundled
from dtml.course.copies import is_source, update_copies
from dtml.course.homework import commands as homework


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a folder's name may not fit the terminal's encoding
            stream.reconfigure(errors="backslashreplace")
    # Jupyter's schemas do without this optional parser of addresses, whose import takes over a second.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    options = _parser().parse_args(arguments)
    if options.command == "present":
        return _present(options)
    try:
        if options.command == "homework":
            homework.run(options)
            return 0
        folder = options.folder.expanduser()
        if options.command == "site":
            from dtml.course.site.build import build_site  # nbformat is slow to import

            build_site(
                folder, live=not options.stills, lessons=options.lessons and options.lessons.expanduser()
            )
            return 0
        _prepare(folder)
    except (OSError, ValueError) as error:
        print(f"dtml: {error}", file=sys.stderr)
        return 1
    if options.command == "lab":
        from dtml.course.lab import start_lab  # Jupyter is slow to import

        print("Starting JupyterLab. Leave this window open, and press Ctrl+C twice here to stop.", flush=True)
        start_lab(folder, browser=not options.no_browser, port=options.port)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="dtml", description="A course in decision-theoretic machine learning."
    )
    parser.add_argument("--version", action="version", version=f"dtml {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    init = commands.add_parser("init", help="copy the lessons into a folder, or bring it up to date")
    init.add_argument("folder", type=Path)
    site = commands.add_parser("site", help="build the course as a static web site in a folder")
    site.add_argument("folder", type=Path)
    site.add_argument(
        "--stills", action="store_true", help="run nothing, and show the stored pictures: quick"
    )
    site.add_argument("--lessons", type=Path, help="a folder of your own notebooks, which are run")
    present = commands.add_parser("present", help="show a lesson as slides, for a projector")
    present.add_argument("lesson", help="its number, such as 15, or the path of a notebook")
    present.add_argument("--no-browser", action="store_true", help="print the address instead of opening it")
    present.add_argument("--port", type=int, help="default: 8866, or the next free one")
    lab = commands.add_parser("lab", help="do the same, then open JupyterLab there")
    lab.add_argument("folder", type=Path, nargs="?", default=Path("my-lessons"), help="default: my-lessons")
    lab.add_argument("--no-browser", action="store_true", help="print the address instead of opening it")
    lab.add_argument("--port", type=int, help="default: 8888, or the next free one")
    homework.add_commands(commands.add_parser("homework", help="release an assignment, or mark it"))
    return parser


def _present(options: argparse.Namespace) -> int:
    from dtml.course.present import find_lesson, present  # Jupyter is slow to import

    copies = Path("my-lessons")
    try:
        lesson = find_lesson(options.lesson, copies)
        print(f"Presenting {lesson}", flush=True)
        present(lesson, copies, browser=not options.no_browser, port=options.port)
    except (OSError, ValueError) as error:
        print(f"dtml: {error}", file=sys.stderr)
        return 1
    return 0


def _prepare(folder: Path) -> None:
    if is_source(folder):
        print(f"{folder} holds the course's originals, so nothing is copied.")
        return
    report = update_copies(bundled("notebooks"), folder)
    for name in report.added:
        print(f"added    {name}")
    for name in report.updated:
        print(f"updated  {name}")
    for name, remarks in report.merged.items():
        print(f"merged   {name}: it has the course's changes and yours.")
        for remark in remarks:
            print(f"         - {remark}")
    if report.backups:
        print(f"The copies as they were are in {report.backups.resolve()}")
        print(
            "If one of these lessons is open in JupyterLab, save it, choose Overwrite, and close it."
            " Then run this command again."
        )
    for note in report.notes:
        print(note)
    print(f"Your lessons are in {folder.resolve()}")
