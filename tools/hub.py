"""The hub of hub/jupyterhub_config.py on free ports of this computer, with throwaway accounts."""

import os
import secrets
import shutil
import socket
import stat
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from tools.lab import PATIENCE, eventually

ROOT = Path(__file__).parents[1]
VERSION = f"python{sys.version_info.major}.{sys.version_info.minor}"


@dataclass
class Account:
    name: str
    password: str
    home: Path


@dataclass
class Class:
    group: str
    students: list[Account]
    outsider: Account  # has an account on the machine, and is not in the group
    folder: Path  # holds their homes


@dataclass
class Hub:
    origin: str
    lessons: Path  # the installed originals
    state: Path  # the hub's own files
    process: psutil.Process


def obstacle() -> str | None:
    """Why no hub can be started here."""
    if sys.platform != "linux" or os.geteuid() != 0:
        return "A hub that keeps students apart needs root on Linux, to make their accounts."
    if not shutil.which("configurable-http-proxy"):
        return "configurable-http-proxy is not installed."
    if _public_python() is None:
        return f"Students' accounts can run neither this Python nor a /usr/bin/{VERSION}."
    return None


def _is_public(path: Path) -> bool:
    path = path.resolve()
    return path.exists() and all(each.stat().st_mode & stat.S_IXOTH for each in (path, *path.parents))


def _public_python() -> Path | None:
    return next(filter(_is_public, [Path(sys.executable).resolve(), Path("/usr/bin", VERSION)]), None)


def _link_or_copy(source: str, target: str) -> None:
    """A link is quick, but shares its permissions with the original, which must stay as they are."""
    if os.stat(source).st_mode & stat.S_IROTH:
        with suppress(OSError):  # another file system
            return os.link(os.path.realpath(source), target)
    _copy(source, target)


def _copy(source: str, target: str) -> None:
    os.chmod(shutil.copy2(source, target), 0o755)


def _install(folder: Path) -> Path:
    """An environment that other accounts can use, even if they cannot read this clone or its libraries."""
    env, course = folder / "env", folder / "course"
    subprocess.run([str(_public_python()), "-m", "venv", "--without-pip", env], check=True, umask=0o022)
    if not _is_public(libraries := Path(sysconfig.get_path("purelib"))):
        libraries = shutil.copytree(libraries, folder / "libraries", copy_function=_link_or_copy)
    for name in ("share/jupyter", "share/jupyterhub", "etc/jupyter"):
        shutil.copytree(Path(sys.prefix, name), env / name, copy_function=_link_or_copy)
    for name in ("dtml", "notebooks", "data"):  # copies, since a test corrects a lesson
        shutil.copytree(ROOT / name, course / name, copy_function=_copy)
    paths = env / "lib" / VERSION / "site-packages" / "course.pth"
    paths.write_text(f"{course}\n{libraries}\n")
    for path in (str(paths), *(parent for parent, _, _ in os.walk(folder))):
        os.chmod(path, 0o755)
    return env / "bin" / "python"


@contextmanager
def _account(name: str, homes: Path, group: str | None) -> Iterator[Account]:
    account = Account(name, secrets.token_hex(12), homes / name)
    subprocess.run(["useradd", "-m", "-d", account.home, *(["-G", group] if group else []), name], check=True)
    try:
        account.home.chmod(0o755)  # as Debian makes it
        subprocess.run(["chpasswd"], input=f"{name}:{account.password}", text=True, check=True)
        yield account
    finally:
        subprocess.run(["userdel", "--force", name], check=True)  # its home goes with `homes`


def _stop(hub: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        family = [hub, *hub.children(recursive=True)]
        hub.terminate()
        psutil.wait_procs([hub], PATIENCE)
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()


@contextmanager
def a_class(students: int) -> Iterator[Class]:
    with ExitStack() as stack:
        # Not TMPDIR, which may be private.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hub", dir="/tmp")))
        folder.chmod(0o755)
        group = f"dtml{secrets.token_hex(3)}"
        subprocess.run(["groupadd", group], check=True)
        stack.callback(subprocess.run, ["groupdel", group], check=True)
        outsider, *members = (
            stack.enter_context(_account(f"{group}-{number}", folder, group if number else None))
            for number in range(students + 1)
        )
        yield Class(group, members, outsider, folder)


@contextmanager
def running_hub(people: Class) -> Iterator[Hub]:
    (folder := people.folder / "hub").mkdir()
    python = _install(folder)
    with ExitStack() as stack:
        with ExitStack() as sockets:
            ports = [
                sockets.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
                for _ in range(3)
            ]
        origin, inner, proxy = (f"http://127.0.0.1:{port}" for port in ports)
        (state := folder / "state").mkdir()
        command = [
            str(python),
            *("-m", "jupyterhub", "-f", str(ROOT / "hub" / "jupyterhub_config.py")),
            f"--JupyterHub.bind_url={origin}",
            f"--JupyterHub.hub_bind_url={inner}",
            f"--ConfigurableHTTPProxy.api_url={proxy}",
            f"--PAMAuthenticator.allowed_groups={people.group}",
        ]
        # Debian's proxy keeps its libraries where only Debian's own Node.js looks.
        env = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "NODE_PATH": "/usr/share/nodejs"}
        log = stack.enter_context((folder / "log").open("w"))
        process = psutil.Popen(command, cwd=state, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        stack.callback(_stop, process)
        try:
            eventually(lambda: "is now running" in (folder / "log").read_text() or process.poll() is not None)
            if process.poll() is not None:
                raise RuntimeError("The hub did not start.")
            yield Hub(origin, folder / "course" / "notebooks", state, process)
        finally:
            print((folder / "log").read_text())  # pytest shows it after a failure
