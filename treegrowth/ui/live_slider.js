// Streamlit's slider reports only when it is let go. This one reports while it is dragged, one value at a time.
export default ({ data, parentElement, setTriggerValue }) => {
  const [name, output, input] = ["span", "output", "input"].map((tag) => parentElement.querySelector(tag));
  const show = (value) => {
    output.textContent = Number(value.toPrecision(5));
  };
  const send = () => {
    clearTimeout(input.waiting);
    input.waiting = input.moved && setTimeout(send, 500);
    if (input.moved) setTriggerValue("moved", input.valueAsNumber);
    input.moved = false;
  };
  Object.assign(input, { min: data.low, max: data.high, step: data.step });
  name.textContent = data.label;
  input.ariaLabel = data.label;
  if (!input.moved && !input.matches(":active")) {
    input.value = data.value;
    // The handle snaps to a step, but the number must be the one that the plot was drawn with.
    show(data.value);
  }
  input.oninput = () => {
    input.moved = true;
    show(input.valueAsNumber);
    if (!input.waiting) send();
  };
  requestAnimationFrame(send);
};
