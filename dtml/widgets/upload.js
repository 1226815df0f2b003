// A button that sends a file in pieces. The server drops the connection at a message of 10 MB.
const PIECE = 1 << 20;

function render({ model, el }) {
  const input = Object.assign(document.createElement("input"), { type: "file", hidden: true });
  const button = Object.assign(document.createElement("button"), {
    className: "jupyter-widgets jupyter-button widget-button mod-primary",
    textContent: "Upload a file",
    onclick: () => input.click(),
  });
  input.onchange = async () => {
    const [file] = input.files;
    if (!file) return;
    const { name, size } = file;
    button.disabled = true;
    model.send({ name, size }); // at once, so that no cell takes the file before for this one
    try {
      const bytes = size > model.get("most_bytes") ? new ArrayBuffer(0) : await file.arrayBuffer();
      let start = 0;
      do {
        const last = start + PIECE >= bytes.byteLength;
        model.send({ name, size, start, last }, undefined, [bytes.slice(start, start + PIECE)]);
        start += PIECE;
      } while (start < bytes.byteLength);
    } catch {
      model.send({ name, size, start: 0, last: true }); // the kernel will say that it did not arrive
    } finally {
      button.disabled = false;
      input.value = ""; // so that the same file can be chosen again, once it is mended
    }
  };
  el.append(button, input);
}

export default { render };
