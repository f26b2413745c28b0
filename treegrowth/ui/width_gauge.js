// Tells the server how many columns of a grid fit across the page, whenever that is not the number that it drew.
export default ({ data, parentElement, setTriggerValue }) => {
  let pause;
  const observer = new ResizeObserver(([{ contentRect }]) => {
    const choices = Object.keys(data.widths).map(Number);
    const columns = choices.findLast((each) => data.widths[each] <= contentRect.width) ?? choices[0];
    clearTimeout(pause);
    // The sidebar slides, so wait until the width has settled.
    if (columns !== data.columns) pause = setTimeout(() => setTriggerValue("columns", columns), 150);
  });
  // Streamlit runs this again for new data, and cleans up only when the gauge is removed.
  const stop = () => (observer.disconnect(), clearTimeout(pause));
  parentElement.stopGauge?.();
  parentElement.stopGauge = stop;
  observer.observe(document.querySelector("[data-testid=stMainBlockContainer]"));
  return stop;
};
