"""A form in front of `read_table`: which file, which target, and what to do with the other columns."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import ipywidgets

from dtml.base.checks import check_choice, listing
from dtml.base.files import bundled
from dtml.datasets.bundled import TARGETS, load
from dtml.datasets.dataset import Dataset
from dtml.datasets.delimited import EncodingError
from dtml.datasets.matching import as_list, pick
from dtml.datasets.reader import open_table, read_table
from dtml.widgets.form import Form, row
from dtml.widgets.upload import Upload

STAND_INS = 5
LAYOUT_OPTIONS = ("header", "separator", "encoding", "sheet", "target")
MENUS = ("target", "groups", "encoding")  # that can also be set in the cell
ENCODINGS = {
    "utf-8": "Unicode",
    "cp1252": "Western Europe, Americas",
    "cp1250": "Central Europe",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gbk": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "mac-roman": "older Macs",
}


class FileForm(Form):
    """Upload a file or type its path, and choose the target. `data` is the file as the form now reads it.

    `path` is where to start: a file, or the name of a bundled set. `groups` names the column that tells which
    rows belong together. The other keywords are `read_table`'s. With `like=`, there is only a file to choose,
    and until then the first rows of `like` stand in. Running the cell again keeps what was chosen, for as
    long as the kernel lives.
    """

    def __init__(self, path: str | Path = "", *, like: Dataset | None = None, **options: Any) -> None:
        if not isinstance(like, Dataset | None):
            raise TypeError(f"like must be a data set, as read_table returns, not {type(like).__name__}.")
        if not isinstance(path, str | Path):
            raise TypeError(f"path must be a file's name or a bundled set's, not {type(path).__name__}.")
        known = ["target", *(read_table.__kwdefaults__ or ()), *(["groups"] if like is None else [])]
        for name in options:
            check_choice("An option", name, known)
        title = "The form of the first file" if like is None else "The form of the new rows"
        super().__init__(title, [str(path), like is None])
        written = {name: repr(options.get(name)) for name in MENUS}
        for name, before in self._state.get("written", written).items():
            if written[name] != before:  # what is written in the cell is newer than the menu
                self._state.pop(name, None)
        if like is not None and set(like.feature_names).isdisjoint(self._state.get("features", ())):
            self._state.clear()  # the new rows were for quite another table
        self._state |= {"written": written, "features": like.feature_names if like is not None else []}
        self._state.setdefault("source", str(path))
        self._like, self._options, self._names, self._quiet = like, options, list[str](), False
        self._build_controls()
        self._read(new_file=True)

    @property
    def data(self) -> Dataset:
        """Raises the form's message if the file could not be read."""
        self._check()
        return self._data

    @property
    def chosen(self) -> bool:
        """Whether there is a file, as opposed to stand-ins."""
        self._source.read()
        return bool(self._state["source"])

    def _build_controls(self) -> None:
        wide = {"style": {"description_width": "75px"}, "layout": {"width": "440px"}}
        encodings = {name: f"{name} ({where})" for name, where in ENCODINGS.items()}
        if (written := self._options.get("encoding")) is not None:
            encodings.setdefault(written, str(written))
        self.controls = {
            "upload": Upload(),
            "path": ipywidgets.Text(description="or a path", continuous_update=False, **wide),
            "encoding": ipywidgets.Dropdown(
                options=[(text, name) for name, text in encodings.items()], description="encoding"
            ),
        }
        rows = [row(*self.controls.values())]
        if self._like is None:
            target = ipywidgets.Dropdown(description="target", **wide)
            kind = ipywidgets.ToggleButtons(options=["classes", "amounts"], style={"button_width": "auto"})
            groups = ipywidgets.Dropdown(description="groups", **wide)
            ignore = ipywidgets.SelectMultiple(description="leave out", rows=5, **wide)
            self.controls |= {"target": target, "kind": kind, "groups": groups, "ignore": ignore}
            rows += [
                row(target, kind),
                row(groups, ipywidgets.Label("The patient or shop, if one can have several rows.")),
                row(ignore, ipywidgets.Label("Ctrl- or ⌘-click to add or remove one.")),
            ]
        self._box.children = [*rows, self._label]
        for name, widget in self.controls.items():
            widget.observe(lambda change, name=name: self._on_change(name, change.new), "value")

    def _on_change(self, name: str, value: Any) -> None:
        if self._quiet or value is None:
            return
        if name in ("path", "upload"):
            # Windows copies a path with quotes.
            self._state["source"] = value.strip().strip("\"'") if name == "path" else value
            self._state.pop("encoding", None)  # an old code page reads any file, rightly or not
        elif name == "kind":
            self._state["kind"] = self.controls["target"].value, value
        elif name == "ignore":
            self._state["ignore"] = [column for column in value if column not in self._always_ignored]
        else:
            self._state[name] = value
        if name == "upload" and value["content"] is None:
            self._begin_change(f"{value['name']} is on its way…")
        else:
            self._read(new_file=name in ("path", "upload", "encoding"))

    def _read(self, new_file: bool) -> None:
        self._quiet = True  # the controls are about to be filled in
        try:
            self._update(lambda: self._read_file(new_file))
        finally:
            self._quiet = False

    def _read_file(self, new_file: bool) -> str:
        source, options = self._state["source"], dict(self._options)
        options["encoding"] = self._state.get("encoding", options.get("encoding"))
        self.controls["path"].value = source if isinstance(source, str) else ""
        self.controls["encoding"].value = options["encoding"] or "utf-8"
        if isinstance(source, dict) and source["content"] is None:
            raise ValueError(f"{source['name']} did not arrive. Upload it again.")
        try:
            if self._like is None:
                self._data = self._first_file(source, options, new_file)
            elif source:
                self._data = read_table(source, like=self._like, **options)
            else:
                note = "No file has been chosen, so these rows of the first one stand in."
                self._data = replace(self._like.rows(slice(STAND_INS)), notes=(note,))
                self._source.stand_in = True
        except EncodingError as error:
            raise ValueError(f"{error} The menu above has these and others.") from None
        return repr(self._data) + (_spelling(self._data) if options["encoding"] else "")

    def _first_file(self, source: Any, options: dict[str, Any], new_file: bool) -> Dataset:
        name = source if isinstance(source, str) and source in TARGETS else None
        file = bundled("data") / f"{name}.csv.gz" if name else source
        usual = TARGETS[name][0] if name else -1
        if new_file or not self._names:
            self._offer([])
            if not source:
                raise ValueError("Upload a file, or type its path and press Enter.")
            self._offer(open_table(file, **{key: options.get(key) for key in LAYOUT_OPTIONS})[2].names)

        target = self._column("target", options.pop("target", usual))
        groups = self._column("groups", options.pop("groups", None))
        self._always_ignored = pick("ignore", options.pop("ignore", ()), self._names)
        chosen = [column for column in self._state.get("ignore", ()) if column in self._names]
        ignore = self.controls["ignore"].value = tuple(dict.fromkeys([*self._always_ignored, *chosen]))
        if groups == target:
            raise ValueError(f"{target!r} is the target, so it cannot also name the groups.")

        about, kind = self._state.get("kind", (None, None))
        self.controls["kind"].value = kind if about == target else None
        if about == target:
            for option, meaning in (("categorical", "classes"), ("numeric", "amounts")):
                others = [given for given in as_list(options.get(option)) if given != target]
                options[option] = [*others, target] if meaning == kind else others
        data = read_table(file, target, ignore=[*ignore, groups] if groups else ignore, **options)
        self.controls["kind"].value = kind_of(data)
        if groups:
            note = f"Rows with the same {groups!r} stay together in a comparison. It is not a feature."
            data = replace(data, groups=groups, notes=(*data.notes, note))
        return replace(data, name=name, loss=load(name).loss if target == usual else None) if name else data

    def _offer(self, names: list[str]) -> None:
        self._names, self._always_ignored = names, []
        self.controls["target"].options = self.controls["ignore"].options = names
        self.controls["groups"].options = [("none", ""), *((name, name) for name in names)]

    def _column(self, menu: str, written: Any) -> str:
        """What was chosen in a menu, if this file has such a column, or else what the cell says."""
        self.controls[menu].value = None  # so that any choice is a change, should the next lines fail
        column = self._state.get(menu)
        if column not in ("", *self._names):
            column = "" if written is None and menu == "groups" else pick(menu, [written], self._names)[0]
        self.controls[menu].value = column
        return str(column)


def kind_of(data: Dataset) -> str:
    return "amounts" if data.holds_amounts else "classes"


def _spelling(data: Dataset) -> str:
    """Only a reader can tell whether an old code page is the right one."""
    labels = [label for column in data.categories.values() for label in column]
    words = [*data.feature_names, *data.target_names, *map(str, data.y.flat), *labels]
    accented = list(dict.fromkeys(word for word in words if not word.isascii()))
    return f"\n- If this is misspelt, try another encoding: {listing(accented, 4)}." if accented else ""
