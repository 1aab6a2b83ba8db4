// Helpers for the other scripts. Data is inserted only as text nodes, never as HTML.
const report = JSON.parse(document.getElementById("data").textContent);

// Null children are skipped.
function createElement(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter((child) => child !== null));
  return element;
}

// Each of `options` is a value, or a pair of a value and its label.
function populateSelect(select, options, onChange) {
  const elements = options.map((option) => {
    const [value, label] = Array.isArray(option) ? option : [option, option];
    return new Option(label, value);
  });
  select.replaceChildren(...elements);
  select.onchange = onChange;
}

function formatNumber(value) {
  return value === null ? "–" : value.toFixed(Math.abs(value) >= 10 ? 1 : 3);
}
