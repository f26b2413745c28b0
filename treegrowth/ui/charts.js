// What only the browser can do for plots and running fits. Streamlit drops a script that seems to hold an HTML tag.
if (!window.chartsReady) {
  window.chartsReady = true;
  const on = (type, listener) => document.addEventListener(type, listener, { capture: true, passive: true });

  // Plotly takes every touch for a drag. Kept from it, a swipe scrolls the page and a tap arrives as a mouse click.
  on("touchstart", (event) => event.target.closest(".js-plotly-plot") && event.stopPropagation());

  // Where a box can be selected, a drag that starts sideways is handed to Plotly as the mouse's.
  let start, boxing;
  const mouse = (type, { clientX, clientY }) =>
    start.target.dispatchEvent(new MouseEvent(type, { clientX, clientY, buttons: 1, bubbles: true }));
  on("pointerdown", (event) => {
    const selects = event.target.closest(".js-plotly-plot")?.layout?.dragmode === "select";
    [start, boxing] = [selects && event.pointerType === "touch" && event, false];
  });
  on("pointermove", (event) => {
    if (start && !boxing && Math.abs(event.x - start.x) > Math.max(20, Math.abs(event.y - start.y))) {
      boxing = true;
      mouse("mousedown", start);
    }
    if (boxing) mouse("mousemove", event);
  });
  for (const end of ["pointerup", "pointercancel"]) {
    on(end, (event) => {
      if (boxing) mouse("mouseup", event);
      start = boxing = false;
    });
  }

  // The page's theme is all in the template. Without it a picture is dark on white.
  on("click", ({ target: { dataset } }) => {
    if (!dataset?.chart) return;
    const { data, layout } = document.querySelector(`.st-key-${dataset.chart} .js-plotly-plot`);
    const template = { layout: { font: { family: "Arial, sans-serif", color: "#22272e" } } };
    const [width, height] = [Math.max(layout.width, 600), layout.height];
    const options = { format: dataset.format, filename: dataset.chart, scale: dataset.format === "png" ? 3 : 1 };
    Plotly.downloadImage({ data, layout: { ...layout, template } }, { ...options, width, height });
  });

  // If a control starts a fit, its progress is brought into view, once. Opening a page or writing a note never scrolls.
  let watch;
  const panels = () => [...document.querySelectorAll("[class*=st-key-fit_progress_]")];
  const keyOf = (panel) => panel.className.match(/st-key-\S+/)[0];
  for (const action of ["click", "keydown"]) {
    on(action, ({ target }) => {
      clearInterval(watch);
      if (target.closest("a, textarea, [data-testid=stSidebar]")) return;
      const [page, before, until] = [location.pathname, panels().map(keyOf), Date.now() + 20000];
      watch = setInterval(() => {
        const started = panels().find((panel) => !before.includes(keyOf(panel)));
        if (location.pathname === page) started?.scrollIntoView({ block: "nearest" });
        if (started || Date.now() > until) clearInterval(watch);
      }, 250);
    });
  }
}
