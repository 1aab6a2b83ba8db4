// Lists the turns of a disfluency study, with each token styled by its outcome.
const TURNS_PER_PAGE = 40;

// The positive class is a token that must be retained. `retainedBits` has one character per token, "0" or "1".
function classifyToken(turn, retainedBits, index) {
  const isRetained = retainedBits[index] === "1";
  if (turn.flags[index]) return isRetained ? "false-positive" : "true-negative";
  return isRetained ? "true-positive" : "false-negative";
}

function hasMistake({ turn, retainedBits, inventedWords }) {
  const isMisclassified = (_, index) => classifyToken(turn, retainedBits, index).startsWith("false");
  return inventedWords.length > 0 || turn.forms.some(isMisclassified);
}

function renderTurn({ turn, retainedBits, inventedWords, status }) {
  const label = status === "ok" ? turn.name : `${turn.name} (${status})`;
  const paragraph = createElement("p", "", createElement("span", "muted", label));
  const inventedWordsByIndex = Map.groupBy(inventedWords, ([index]) => index);

  function appendInventedWords(index) {
    for (const [, word] of inventedWordsByIndex.get(index) ?? []) paragraph.append(createElement("span", "invented", word), " ");
  }

  turn.forms.forEach((form, index) => {
    appendInventedWords(index);
    const token = createElement("span", classifyToken(turn, retainedBits, index), form);
    token.title = turn.flags[index];
    paragraph.append(token, " ");
  });
  appendInventedWords(turn.forms.length);
  return paragraph;
}

function initializeDisfluencySection(section, study) {
  const [systemSelect, mistakesCheckbox, container, moreButton] = [".system", ".mistakes-only", ".turns", ".show-more"]
    .map((selector) => section.querySelector(selector));
  let pendingOutputs = [];

  function appendPage() {
    container.append(...pendingOutputs.splice(0, TURNS_PER_PAGE).map(renderTurn));
    moreButton.hidden = !pendingOutputs.length;
  }

  function resetList() {
    const { outputs } = study.systems[systemSelect.selectedIndex];
    pendingOutputs = outputs.map(([retainedBits, inventedWords, status], index) => (
      { turn: study.turns[index], retainedBits, inventedWords, status }
    ));
    if (mistakesCheckbox.checked) pendingOutputs = pendingOutputs.filter(hasMistake);
    container.replaceChildren();
    appendPage();
  }

  populateSelect(systemSelect, study.systems.map((system) => system.name), resetList);
  mistakesCheckbox.onchange = resetList;
  moreButton.onclick = appendPage;
  resetList();
}

document.querySelectorAll(".disfluency-study").forEach((section, index) => {
  initializeDisfluencySection(section, report.disfluencyStudies[index]);
});
