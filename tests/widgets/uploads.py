from tests.widgets.screen import tell


def send(form, text, name="a.csv", encoding="utf-8"):
    """As the browser does it: a word of warning, and then two pieces."""
    content, upload = text.encode(encoding), form.controls["upload"]
    file = {"name": name, "size": len(content)}
    tell(upload, file)
    for start, end in ((0, 4), (4, None)):
        piece = file | {"start": start, "last": end is None}
        tell(upload, piece, [memoryview(content[start:end])])
