"""Start the course. The first run installs it into a private environment beside this file.

python3 start.py            open JupyterLab at lesson 00 (takes --no-browser and --port N)
python3 start.py site DIR   build the course as a static web site in that folder
python3 start.py present N  show lesson N, or a notebook of yours, as slides
python3 start.py test       run every test and notebook (or pass pytest's arguments)
python3 start.py refresh    for authors: run the lessons and store their outputs
python3 start.py bench      list the measures of speed; add a name to run one
"""

# This file has to parse on an old Python in order to tell its user so.
import hashlib
import io
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
WINDOWS, MAC = sys.platform == "win32", sys.platform == "darwin"
# Windows allows a path 259 characters. JupyterLab's deepest file takes 156 of them, and we keep 8 in hand.
LONGEST_ENV = 95


def place_for_env(root: Path) -> Path:
    """Beside this file, unless that is too deep for Windows."""
    if WINDOWS and len(str(root / ".dtml-env")) > LONGEST_ENV:
        return Path.home() / ".dtml-envs" / hashlib.sha256(os.fsencode(root)).hexdigest()[:8]
    return root / ".dtml-env"


ENV = place_for_env(ROOT)
PYTHON = ENV / ("Scripts/python.exe" if WINDOWS else "bin/python")
STAMP = ENV / "installed"  # written last, so an environment without it is only half made


def run(*command: object) -> int:
    return subprocess.call([str(word) for word in command], cwd=str(ROOT))


def link_checkout(link: Path) -> None:
    """Mend the .pth file by which pip has tied the environment to this folder."""
    # It has the folder's full name, which Python misreads if that has letters like é or λ.
    if ENV.parent == ROOT:
        link.write_text(os.path.relpath(ROOT, link.parent))
    else:
        link.write_text(f"import sys; sys.path.append({str(ROOT)!a})")
    # iCloud marks all that is in a dot-folder as hidden, and Python skips a hidden .pth, but no package.
    package = link.with_name("dtml")
    if MAC and not os.path.lexists(package):
        package.symlink_to(os.path.relpath(ROOT / "dtml", link.parent))


def install(extra: str) -> None:
    copied = [ROOT / "pyproject.toml", *sorted(ROOT.glob("dtml/course/etc/**/*.json"))]  # the rest is linked
    wanted = hashlib.sha256(os.fsencode(ROOT) + b"".join(map(Path.read_bytes, copied))).hexdigest() + extra
    had = STAMP.read_text() if STAMP.exists() and PYTHON.exists() else ""
    if had.startswith((wanted, wanted.replace("[site]", "[test]"))):  # the tests' extra includes the site's
        return
    if WINDOWS and len(str(ENV)) > LONGEST_ENV:
        sys.exit(f"The path {ROOT} is too long for Windows. Move the course to a short one, like C:\\dtml.")
    print(f"Installing into {ENV}\nThis needs the network, once, and takes a minute or two.", flush=True)
    if had:
        STAMP.unlink()
    elif run(sys.executable, "-m", "venv", "--clear", ENV):
        sys.exit("Could not make an environment. On Debian or Ubuntu, run: sudo apt install python3-venv")
    if run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-e", "." + extra) == 0:
        for link in ENV.glob("**/site-packages/*dtml*.pth"):
            link_checkout(link)
        STAMP.write_text(wanted + extra)
        return
    # pip downloads everything before it changes anything, so what worked offline usually still does.
    if had and run(PYTHON, "-c", "import dtml.widgets.explorer, jupyterlab") == 0:
        STAMP.write_text(had)
        if not extra:
            print("The update failed (see above), so the course starts with the libraries it had.")
            return
    sys.exit("The install failed, for the reason that pip gives above. Mend that, and run this again.")


def main(words: "list[str]") -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a folder's name may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.version_info < (3, 11):
        sys.exit(
            f"This course needs Python 3.11 or newer, but this is {sys.version.split()[0]}. See python.org."
        )
    task, rest = (words[0], words[1:]) if words and not words[0].startswith("-") else ("lab", words)
    commands = {
        "lab": ["-m", "dtml", "lab", "my-lessons"],
        "present": ["-m", "dtml", "present"],
        "test": ["-m", "pytest", "--numprocesses=logical", "--maxprocesses=4", "--dist=loadgroup"],
        "refresh": ["tools/refresh.py"],
        "bench": ["-m", "benchmarks"],
        "site": ["-m", "dtml", "site"],
    }
    if task not in commands or words[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0 if task in commands else 2
    if task == "site":  # the command runs in ROOT, which may not be where the folder was named
        rest = [part for word in rest for part in (word.split("=", 1) if word.startswith("--") else [word])]
        rest = [word if word.startswith("-") else os.path.abspath(os.path.expanduser(word)) for word in rest]
    try:
        install({"lab": "", "present": "", "site": "[site]"}.get(task, "[test]"))
    except KeyboardInterrupt:
        sys.exit("\nInterrupted. Run the same command again to finish the install.")
    if task == "present":  # the command runs in this file's folder, which may not be the user's
        rest = [os.path.abspath(word) if word.endswith(".ipynb") else word for word in rest]
    signal.signal(signal.SIGINT, lambda *_: None)  # from here on, Ctrl+C is the child's to answer
    return run(PYTHON, *commands[task], *rest)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
