// Plots a study's scores against the error rate.
const UNCLEANED = "none";
const ALL_MODELS_VIEW = "-1";
const MAX_CURVES_WITH_BANDS = 3;
const BAND_ALPHA_HEX = "22";
const BASELINE_COLOR = "#777777";

function formatHoverText(study, curve, name, levelIndex) {
  const [wer, score, lower, upper] = [curve.wer, curve.score, curve.lower, curve.upper].map((values) => formatNumber(values[levelIndex]));
  const title = `${escapePlotText(name)}, ${escapePlotText(curve.levels[levelIndex])}`;
  return `${title}<br>${study.errorRateLabel} ${wer}<br>${score} [${lower}, ${upper}]`;
}

// A model that reads audio has no error rate, so its levels are evenly spaced.
function getPositions(study, curve) {
  return study.hasTranscripts ? curve.wer : [...curve.levels.keys()];
}

function createPointTrace(study, curve, name, levelIndices) {
  const pickLevels = (values) => levelIndices.map((index) => values[index]);
  return {
    x: pickLevels(getPositions(study, curve)), y: pickLevels(curve.score), mode: "markers", cliponaxis: false,
    hoverinfo: "text", hovertext: levelIndices.map((index) => formatHoverText(study, curve, name, index)),
    customdata: pickLevels(curve.levels).map((level) => [curve.model, curve.cleaner, level]),
  };
}

// Named systems are unrelated, so each is a separate point in its own color.
function createSystemTraces(study, curve, { label, symbol }) {
  return curve.levels.map((_, index) => ({
    ...createPointTrace(study, curve, label, [index]),
    marker: { symbol, size: 11, color: getSystemColor(index) },
    error_y: createErrorBars([curve.score[index]], [curve.lower[index]], [curve.upper[index]]),
  }));
}

function getSystemColor(levelIndex) {
  return levelIndex === 0 ? THRESHOLD_COLOR : getCyclicItem(report.colors, levelIndex - 1);
}

function createCurveTraces(study, curve, { label, color, symbol, hasBand }) {
  const positions = getPositions(study, curve);
  const order = [...positions.keys()].sort((a, b) => positions[a] - positions[b]);
  // The levels after the study's own were added to locate the allowed loss.
  const symbols = order.map((index) => (index < study.levels.length ? symbol : `${symbol}-open`));
  const line = {
    ...createPointTrace(study, curve, label, order),
    mode: "lines+markers", line: { color, width: 2 }, marker: { symbol: symbols, size: 9, color },
  };
  const band = {
    mode: "none", hoverinfo: "skip", fill: "toself", fillcolor: color + BAND_ALPHA_HEX,
    x: [...line.x, ...line.x.toReversed()],
    y: [...order.map((index) => curve.upper[index]), ...order.toReversed().map((index) => curve.lower[index])],
  };
  return hasBand ? [band, line] : [line];
}

function getCurveStyles(study, curves, isByModel) {
  return curves.map((curve, index) => {
    const cleanerLabel = curve.cleaner === UNCLEANED ? "no cleaning" : curve.cleaner;
    return {
      ...getCyclicItem(MARKERS, index),
      label: isByModel || curves.length === 1 ? curve.model : cleanerLabel,
      color: study.hasNamedLevels ? BASELINE_COLOR : getCyclicItem(report.colors, index),
      hasBand: curve.cleaner === UNCLEANED || curves.length <= MAX_CURVES_WITH_BANDS,
    };
  });
}

function plotCurves(figure, study, curves, isByModel) {
  const styles = getCurveStyles(study, curves, isByModel);
  const createTraces = study.hasNamedLevels ? createSystemTraces : createCurveTraces;
  const traces = curves.flatMap((curve, index) => createTraces(study, curve, styles[index]));
  const legendItems = study.hasNamedLevels && curves.length === 1 ? [] : [...styles];
  if (study.hasNamedLevels) {
    legendItems.push(...study.levels.map((level, index) => ({ glyph: "●", color: getSystemColor(index), label: level })));
  }
  if (curves.some((curve) => curve.levels.length > study.levels.length)) {
    legendItems.push({ glyph: "○", color: THRESHOLD_COLOR, label: "level added near the allowed loss" });
  }
  const lines = curves.flatMap((curve, index) => (
    curve.cleaner === UNCLEANED && curve.reference !== null
      ? [createHorizontalLine((1 - study.loss) * curve.reference, styles[index].color, "dash")]
      : []
  ));
  legendItems.push({ glyph: "╍╍", color: THRESHOLD_COLOR, label: `allowed loss, ${study.lossLabel}` });
  if (curves[0].trivial !== null) {
    lines.push(createHorizontalLine(curves[0].trivial, BASELINE_COLOR, "dot"));
    legendItems.push({ glyph: "┅┅", color: BASELINE_COLOR, label: "always giving the most common answer" });
  }
  return drawPlot(figure, {
    traces, lines, legendItems,
    xLabel: study.hasTranscripts ? study.errorRateLabel : "Level",
    yLabel: study.metricLabels[curves[0].metric],
    xAxis: study.hasTranscripts ? {} : { tickvals: [...study.levels.keys()], ticktext: study.levels.map(escapePlotText) },
  });
}

function initializeCurveSection(section, study) {
  const [metricSelect, viewSelect] = [section.querySelector(".metric"), section.querySelector(".view")];
  const selectPoint = initializePointDetails(section, study);

  function updateView() {
    const metric = metricSelect.value;
    // Pairwise points are relative to the same model's other summaries, so models never share that plot.
    const allModelsOption = viewSelect.querySelector(`option[value='${ALL_MODELS_VIEW}']`);
    if (allModelsOption) allModelsOption.disabled = metric === "pairwise";
    if (allModelsOption?.disabled && allModelsOption.selected) viewSelect.value = "0";
    for (const block of section.querySelectorAll("[data-metric]")) {
      block.hidden = block.dataset.metric !== metric || (block.dataset.view ?? viewSelect.value) !== viewSelect.value;
    }
    const isByModel = viewSelect.value === ALL_MODELS_VIEW;
    const model = study.models[Number(viewSelect.value)];
    const isInView = (curve) => (isByModel ? curve.cleaner === UNCLEANED : curve.model === model);
    const curves = study.curves.filter((curve) => curve.metric === metric && isInView(curve));
    return plotCurves(section.querySelector(".curves"), study, curves, isByModel);
  }

  const hasCleaners = study.curves.some((curve) => curve.cleaner !== UNCLEANED);
  const cleanerViews = study.models.map((model, index) => [index, hasCleaners ? `${model}, by cleaner` : model]);
  const modelViews = study.models.length > 1 ? [[ALL_MODELS_VIEW, "all models, uncleaned"]] : [];
  populateSelect(metricSelect, Object.entries(study.metricLabels), updateView);
  populateSelect(viewSelect, hasCleaners ? [...cleanerViews, ...modelViews] : [...modelViews, ...cleanerViews], updateView);
  updateView().then((plot) => plot.on("plotly_click", ({ points }) => selectPoint(...points[0].customdata)));
}

addEventListener("DOMContentLoaded", () => {
  // Each study is plotted in a separate event-loop task, so that the verdicts render first.
  document.querySelectorAll(".study").forEach((section, index) => {
    setTimeout(initializeCurveSection, 0, section, report.studies[index]);
  });
});
