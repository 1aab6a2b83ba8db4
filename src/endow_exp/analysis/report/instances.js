// Shows the diagnostics and the example instances of one point of a curve.
const DIAGNOSTIC_LABELS = {
  lost: "worse than on clean text", gained: "better than on clean text", recovered: "improved by the cleaner",
  empty: "utterances with an empty transcript", looping: "transcripts with repetition loops",
  truncated: "truncated replies", unparsed: "unparsed replies",
  filtered: "filtered replies", no_content: "replies with no content",
};
const DIAGNOSTICS_SHOWN_AT_ZERO = ["lost", "gained"];
const WORD_TYPE_LABELS = {
  nouns: "nouns", verbs: "verbs", adjs: "adjectives", advs: "adverbs", noncontent: "other words", ents: "named entities",
};
const CLIP_NOTE = "A clip holds an utterance's first 20 seconds.";
const ANSWER_LABELS = ["On clean text", "On ASR output", "After cleaning"];

// Resolves the pool indices in an array from `_serialize_example` in examples.py.
function parseExample(pool, [pointIndex, change, instanceIndex, answers, utterances]) {
  const [model, cleaner, level] = pool[pointIndex];
  const [id, query, references] = pool[instanceIndex];
  return {
    model, cleaner, level, change, id, query, references,
    answers: answers.map(([textIndex, score]) => ({ text: pool[textIndex], score })),
    utterances: utterances.map(([speakerIndex, asrDiffIndex, cleanerDiffIndex, clipIndex]) => ({
      speaker: pool[speakerIndex],
      asrDiff: pool[asrDiffIndex],
      cleanerDiff: cleanerDiffIndex === null ? [] : pool[cleanerDiffIndex],
      clipIndex,
    })),
  };
}

// Each segment is unchanged text, or a pair of deleted and inserted text.
function renderDiff(segments) {
  const renderEdit = (tag, text) => (text ? [createElement(tag, "", text), " "] : []);
  return segments.flatMap((segment) => {
    if (!Array.isArray(segment)) return [segment, " "];
    const [deleted, inserted] = segment;
    return [...renderEdit("del", deleted), ...renderEdit("ins", inserted)];
  });
}

function createAudioPlayer(clipIndex) {
  const source = `data:audio/mpeg;base64,${report.clips[clipIndex]}`;
  return Object.assign(createElement("audio"), { controls: true, src: source });
}

function renderExample(study, example) {
  const list = createElement("dl");
  const appendEntry = (term, ...content) => list.append(createElement("dt", "", term), createElement("dd", "", ...content));
  for (const { speaker, asrDiff, cleanerDiff, clipIndex } of example.utterances) {
    appendEntry(speaker || "ASR output", ...renderDiff(asrDiff), clipIndex === null ? null : createAudioPlayer(clipIndex));
    if (cleanerDiff.some(Array.isArray)) appendEntry("↳ repairs", ...renderDiff(cleanerDiff));
  }
  if (study.hasClips && example.utterances.every(({ clipIndex }) => clipIndex === null)) {
    appendEntry("Audio", createElement("span", "muted", "not stored with this run; see clips_per_level"));
  }
  if (study.hasAnswers) appendEntry("Expected", example.references.join(" | ") || "unanswerable");
  example.answers.forEach(({ text, score }, index) => {
    appendEntry(ANSWER_LABELS[index], text, " ", createElement("span", "muted", `(${study.changeMetricLabel} ${score ?? "–"})`));
  });
  const heading = createElement("p", "", createElement("strong", "", example.query), " ", createElement("span", "muted", example.id));
  return createElement("article", "instance", heading, list);
}

function renderExampleGroup(study, examples, diagnostics, change, title) {
  const group = examples.filter((example) => example.change === change);
  if (!group.length) return [];
  const heading = createElement("h3", "", `${title} (${group.length} of ${diagnostics[change]})`);
  return [heading, ...group.map((example) => renderExample(study, example))];
}

function renderDiagnostics(diagnostics) {
  const createBadge = (count, label) => createElement("span", "", createElement("strong", "", count.toLocaleString("en")), ` ${label}`);
  const countBadges = Object.entries(DIAGNOSTIC_LABELS)
    .filter(([column]) => diagnostics[column] || DIAGNOSTICS_SHOWN_AT_ZERO.includes(column))
    .map(([column, label]) => createBadge(diagnostics[column], label));
  const errorBadges = Object.entries(WORD_TYPE_LABELS)
    .filter(([wordType]) => diagnostics[`errors_${wordType}`] != null)
    .map(([wordType, label]) => createBadge(diagnostics[`errors_${wordType}`], label));
  return [
    createElement("div", "counts", ...countBadges),
    createElement("div", "counts", errorBadges.length ? "Errors in" : null, ...errorBadges),
  ];
}

function renderDiffLegend(study) {
  const [deleted, inserted] = [createElement("del", "", "reference"), createElement("ins", "", "ASR output")];
  const introduction = "Each instance shows its most relevant utterances, in spoken order: ";
  return createElement("p", "muted", introduction, deleted, " ", inserted, study.hasClips ? `. ${CLIP_NOTE}` : ".");
}

// Returns a function that selects a point by model, cleaner and level.
function initializePointDetails(section, study) {
  const [modelSelect, cleanerSelect, levelSelect, container] = [".model", ".cleaner", ".level", ".instances"]
    .map((selector) => section.querySelector(selector));
  const allExamples = study.examples.map((example) => parseExample(study.pool, example));
  const isSelected = ({ model, cleaner, level }) => (
    model === modelSelect.value && cleaner === cleanerSelect.value && level === levelSelect.value
  );

  function updateDetails() {
    const diagnostics = study.diagnostics.find(isSelected);
    if (!diagnostics) {
      container.replaceChildren("This model was not run with this cleaner.");
      return;
    }
    const examples = allExamples.filter(isSelected);
    container.replaceChildren(...renderDiagnostics(diagnostics));
    if (examples.length) container.append(renderDiffLegend(study));
    container.append(...renderExampleGroup(study, examples, diagnostics, "recovered", "Won back by the cleaner"));
    container.append(...renderExampleGroup(study, examples, diagnostics, "lost", "Lost"));
  }

  function selectPoint(model, cleaner, level) {
    if (!study.levels.includes(level)) return; // a level added near the allowed loss has no examples
    modelSelect.value = model;
    cleanerSelect.value = cleaner;
    levelSelect.value = level;
    updateDetails();
    section.querySelector(".point-details").scrollIntoView({ behavior: "smooth" });
  }

  populateSelect(modelSelect, study.models, updateDetails);
  populateSelect(cleanerSelect, [...new Set(study.curves.map((curve) => curve.cleaner))], updateDetails);
  populateSelect(levelSelect, study.levels, updateDetails);
  const levelsWithExamples = study.levels.filter((level) => allExamples.some((example) => example.level === level));
  levelSelect.value = levelsWithExamples[Math.floor((levelsWithExamples.length - 1) / 2)] ?? study.levels.at(-1);
  updateDetails();
  return selectPoint;
}
