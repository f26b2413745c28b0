// Plots near the screen are drawn at once. The others wait until they come near, or until the page is at rest.
// Streamlit draws every plot through window.Plotly.react, which tests/browser/test_plot_order.py checks.
if (!window.plotOrder) {
  window.plotOrder = true;
  const [MARGIN_PIXELS, REST_MILLISECONDS, GAP_MILLISECONDS] = [300, 1500, 30];
  const waiting = new Map();
  let timer;

  const isNear = (plot) => {
    const { top, bottom } = plot.parentElement.getBoundingClientRect();
    return bottom > -MARGIN_PIXELS && innerHeight + MARGIN_PIXELS > top;
  };
  const release = (isDue) => {
    for (const [plot, draw] of waiting) {
      if (!plot.isConnected) waiting.delete(plot);
      else if (isDue(plot)) waiting.delete(plot), draw();
    }
  };
  const drawNextAfter = (milliseconds) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      const [first] = waiting.keys();
      release((plot) => plot === first);
      if (waiting.size) drawNextAfter(GAP_MILLISECONDS);
    }, milliseconds);
  };
  // A plot also comes near when something above it is folded away, so scrolling is not the only thing to watch.
  setInterval(() => release(isNear), 200);
  document.addEventListener("scroll", () => release(isNear), { capture: true, passive: true });
  for (const action of ["pointerdown", "keydown"]) addEventListener(action, () => drawNextAfter(REST_MILLISECONDS), true);
  addEventListener("beforeprint", () => release(() => true));

  const inOrder = (plotly) => {
    const [react, lastAsked] = [plotly.react, new WeakMap()];
    plotly.react = (plot, given) => {
      // Streamlit asks for a new plot before it knows the width, then with the width, then with what was drawn.
      const width = given.layout.width ?? plot.parentElement.getBoundingClientRect().width;
      const figure = { ...given, layout: { ...given.layout, width } };
      const asked = JSON.stringify(figure);
      const isDrawn = lastAsked.get(plot) === asked || (given.data === plot.data && given.layout === plot.layout);
      if (isDrawn) return Promise.resolve(plot);
      lastAsked.set(plot, asked);
      if (plot.data) return react(plot, figure);
      // Plotly writes into the figure that it draws, which would make the next request look like another figure.
      const draw = () => react(plot, { ...JSON.parse(asked), config: given.config });
      if (isNear(plot)) return draw();
      drawNextAfter(REST_MILLISECONDS);
      return new Promise((resolve) => waiting.set(plot, () => resolve(draw())));
    };
    return plotly;
  };
  let plotly = window.Plotly && inOrder(window.Plotly);
  Object.defineProperty(window, "Plotly", { get: () => plotly, set: (loaded) => (plotly = inOrder(loaded)) });
}
