"""Where the course's own files are."""

from pathlib import Path


def bundled(folder: str) -> Path:
    """`notebooks` or `data`: inside the package when installed from a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parent.parent
    installed = package / f"_{folder}"
    return installed if installed.is_dir() else package.parent / folder
