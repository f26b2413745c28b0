// A term is a link to "#term" whose title is its meaning. Show that at once under a pointer, a finger or the focus.
if (!window.termCard) {
  const card = (window.termCard = Object.assign(document.createElement("div"), { id: "term-card", role: "tooltip" }));
  const show = (event) => {
    const term = event.target.closest?.('a[href$="#term"]');
    if (!term) return card.remove();
    if (event.type === "click") event.preventDefault(), event.stopPropagation();
    // Without its title, the browser does not show a second tooltip of its own.
    if (term.title) (term.ariaDescription = term.title), term.removeAttribute("title");
    card.textContent = term.ariaDescription;
    document.body.append(card);
    const { left, top, bottom } = term.getBoundingClientRect();
    card.style.left = `${Math.max(8, Math.min(left, innerWidth - card.offsetWidth - 8))}px`;
    card.style.top = `${bottom + card.offsetHeight + 12 < innerHeight ? bottom + 6 : top - card.offsetHeight - 6}px`;
  };
  for (const kind of ["mouseover", "focusin", "click"]) document.addEventListener(kind, show, true);
  for (const kind of ["wheel", "touchmove", "keydown"]) document.addEventListener(kind, () => card.remove(), true);
}
