import os
import shutil
import subprocess

import pytest


@pytest.fixture(scope="session")
def libreoffice(tmp_path_factory):
    """A function that has LibreOffice open a file and save it in another format."""
    if (program := shutil.which("soffice")) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("LibreOffice's soffice is not on PATH.")
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('profile').as_uri()}"

    def convert(path, form):
        folder = tmp_path_factory.mktemp("converted")
        command = [program, profile, "--headless", "--convert-to", form, "--outdir", folder, path]
        subprocess.run(command, check=True, capture_output=True, timeout=300)
        (converted,) = folder.iterdir()
        return converted

    return convert
