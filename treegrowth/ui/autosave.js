// Streamlit sends a text area only when it is left. Send it at each pause in the typing, so that a reload loses nothing.
if (!window.autosaving) {
  window.autosaving = true;
  document.addEventListener("input", ({ target }) => {
    if (target.tagName !== "TEXTAREA") return;
    clearTimeout(target.pause);
    const enter = new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true, cancelable: true });
    target.pause = setTimeout(() => target.dispatchEvent(enter), 600);
  });
}
