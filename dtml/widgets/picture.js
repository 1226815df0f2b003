// The live picture. All text goes in through textContent, so a label is never read as markup.
function render({ model, el }) {
  const add = (tag, css) => {
    const node = el.appendChild(document.createElement(tag));
    node.style.cssText = css;
    return node;
  };
  const [width, height] = model.get("size");
  el.classList.add("dtml-picture", "tex2jax_ignore", "mathjax_ignore");
  el.style.cssText = `width: 100%; max-width: ${width}px`;

  // The size is fixed before any frame arrives, so that the page never jumps.
  const image = add("img", `display: block; width: 100%; aspect-ratio: ${width} / ${height}`);
  image.draggable = false;
  const text = "text-align: center; white-space: pre-line; font: 15px/1.45 var(--jp-content-font-family, sans-serif);" +
    "font-variant-numeric: tabular-nums; min-height: 1.45em;";
  const caption = add("div", text + "color: var(--jp-content-font-color1, #111)");
  const status = add("div", text);
  status.setAttribute("role", "status");

  const showFrame = () => {
    const old = image.src;
    image.src = URL.createObjectURL(new Blob([model.get("frame")], { type: "image/jpeg" }));
    if (old) setTimeout(() => URL.revokeObjectURL(old), 1000); // it may still be loading
  };
  const showText = () => {
    const failed = model.get("failed");
    image.alt = model.get("alt");
    image.style.cursor = model.get("clickable") ? "crosshair" : "default";
    image.style.opacity = failed ? 0.3 : 1;
    caption.textContent = model.get("caption");
    status.textContent = model.get("status");
    status.style.color = failed ? "var(--jp-error-color1, #c00)" : "var(--jp-content-font-color2, #666)";
  };
  model.on("change:frame", showFrame);
  for (const name of ["caption", "status", "failed"]) model.on(`change:${name}`, showText);
  showFrame();
  showText();

  image.addEventListener("click", (event) => {
    if (!model.get("clickable")) return;
    const box = image.getBoundingClientRect();
    model.send({ across: (event.clientX - box.left) / box.width, down: (event.clientY - box.top) / box.height });
  });
  return () => URL.revokeObjectURL(image.src);
}

export default { render };
