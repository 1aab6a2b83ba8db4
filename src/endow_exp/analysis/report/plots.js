// The Plotly helpers that all plots share. Legends are HTML, so that a long name wraps.
const MARKERS = [
  ["circle", "●"], ["square", "■"], ["diamond", "◆"], ["triangle-up", "▲"],
  ["triangle-down", "▼"], ["cross", "✚"], ["x", "✖"], ["star", "★"],
].map(([symbol, glyph]) => ({ symbol, glyph }));
const THRESHOLD_COLOR = "#333333";

function getCyclicItem(items, index) {
  return items[index % items.length];
}

// Plotly interprets some HTML tags and %{...} templates in labels.
function escapePlotText(text) {
  return text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;").replace(/%\{/g, "%&#123;");
}

function createErrorBars(values, lowerBounds, upperBounds) {
  const getDistances = (bounds) => bounds.map((bound, index) => Math.abs((bound ?? values[index]) - values[index]));
  return { symmetric: false, array: getDistances(upperBounds), arrayminus: getDistances(lowerBounds), thickness: 1.2, width: 0 };
}

function createHorizontalLine(y, color, dash) {
  return { type: "line", xref: "paper", x0: 0, x1: 1, y0: y, y1: y, line: { color, dash, width: 1.5 } };
}

// Each of `legendItems` has a `glyph`, a `color` and a `label`.
function drawPlot(figure, { traces, lines, legendItems, xLabel, yLabel, xAxis }) {
  figure.querySelector(".plot-legend").replaceChildren(...legendItems.map(({ glyph, color, label }) => {
    const swatch = createElement("b", "", glyph);
    swatch.style.color = color;
    return createElement("span", "", swatch, " ", label);
  }));
  return Plotly.react(figure.querySelector(".plot"), traces, {
    font: { family: "system-ui, sans-serif", size: 13 }, margin: { l: 55, r: 10, t: 10, b: 45 },
    hovermode: "closest", dragmode: false, showlegend: false, shapes: lines,
    xaxis: { title: { text: escapePlotText(xLabel) }, zeroline: false, automargin: true, ...xAxis },
    yaxis: { title: { text: escapePlotText(yLabel) }, zeroline: false },
  }, { responsive: true, displayModeBar: false });
}
