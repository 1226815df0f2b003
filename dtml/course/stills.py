"""Saved notebooks keep an explorer's still picture, not its widget.

A widget dies with its kernel. Saved, it would greet the next reader with "model not found".
"""

from typing import Any

VIEW = "application/vnd.jupyter.widget-view+json"


def keep_stills(notebook: dict[str, Any]) -> None:
    """Drop the widgets of explorers and forms. Every notebook on a server comes here, so touch no others."""
    outputs = [output for cell in notebook.get("cells", ()) for output in cell.get("outputs", ())]
    ours = [output for output in outputs if _is_ours(output)]
    for output in ours:
        output.get("data", {}).pop(VIEW, None)
    if ours and not any(VIEW in output.get("data", {}) for output in outputs):
        notebook.get("metadata", {}).pop("widgets", None)


def _is_ours(output: dict[str, Any]) -> bool:
    """An explorer is known by its text, and a form by a mark."""
    text = "".join(output.get("data", {}).get("text/plain", ""))
    return text.startswith("Picture: ") or "dtml" in output.get("metadata", {})


def before_save(model: dict[str, Any], **_: Any) -> None:
    """Jupyter Server's pre-save hook."""
    if model.get("type") == "notebook" and isinstance(model.get("content"), dict):
        keep_stills(model["content"])
