// Draws the scatter charts of the decision sections, and switches between slice charts.

// `chart` comes from `serialize_chart` in template_filters.py.
function plotScatterChart(figure, chart) {
  const legendItems = chart.series.map((series, index) => (
    { ...getCyclicItem(MARKERS, index), color: getCyclicItem(report.colors, index), label: series.name }
  ));
  const traces = chart.series.map((series, index) => ({
    x: series.x, y: series.y, mode: series.isConnected ? "lines+markers" : "markers",
    marker: { symbol: legendItems[index].symbol, color: legendItems[index].color, size: 9 },
    error_y: createErrorBars(series.y, series.lower, series.upper),
    hoverinfo: "text", hovertext: series.descriptions.map((text) => `${escapePlotText(series.name)}<br>${escapePlotText(text)}`),
  }));
  const lines = [];
  if (chart.threshold) {
    lines.push(createHorizontalLine(chart.threshold.value, THRESHOLD_COLOR, "dash"));
    legendItems.push({ glyph: "╍╍", color: THRESHOLD_COLOR, label: chart.threshold.label });
  }
  const xAxis = chart.xTicks.length
    ? { tickvals: chart.xTicks.map(([position]) => position), ticktext: chart.xTicks.map(([, label]) => escapePlotText(label)) }
    : { rangemode: "tozero" };
  drawPlot(figure, { traces, lines, legendItems, xLabel: chart.xLabel, yLabel: chart.yLabel, xAxis });
}

function initializeSliceCharts(container) {
  const [select, figures] = [container.querySelector("select"), [...container.querySelectorAll("figure")]];
  const showSelectedFigure = () => figures.forEach((figure, index) => { figure.hidden = index !== select.selectedIndex; });
  populateSelect(select, figures.map((figure) => figure.querySelector("figcaption").textContent), showSelectedFigure);
  showSelectedFigure();
}

document.querySelectorAll(".slices").forEach(initializeSliceCharts);
for (const element of document.querySelectorAll(".scatter-data")) {
  setTimeout(plotScatterChart, 0, element.closest("figure"), JSON.parse(element.textContent));
}
