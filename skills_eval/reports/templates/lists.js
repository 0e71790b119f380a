// The two lists. Each says which of its items fit the filters in the address, and draws one.
const trialList = {
  select(filters) {
    const [id, status, kind, dimension] = ["case", "status", "kind", "dimension"].map((name) =>
      filters.get(name),
    );
    if (id) return data.trials.filter((trial) => trial.id === id);
    return data.trials.filter(
      (trial) =>
        (kind ? trial.kind === kind : !trial.extra) &&
        (!status || trial.status === status || trial.labels?.includes(status)) &&
        (!dimension || trial.dimensions.includes(dimension)) &&
        matchesSearch(trial),
    );
  },

  isLinked: (trial, filters) => String(trial.trial) === filters.get("trial"),

  draw(trial, open) {
    const summary = make(
      "summary",
      "",
      make("b", tones[trial.status], words[trial.status]),
      make("code", "", ...marked(trial.id)),
      ...drawTags(trial),
      make("span", "muted reason", ...marked(excerpt(trial))),
    );
    const body = drawTrialBody(trial);
    body.firstChild.append(drawLink({ case: trial.id, trial: trial.trial }));
    const element = make("details", "trial", summary, body);
    element.open = open;
    return element;
  },
};

const variantGrid = {
  select(filters) {
    if (filters.get("case")) return data.cases.filter(([id]) => id === filters.get("case"));
    return data.cases.filter(
      ([, differs, cells]) =>
        (differs || !filters.get("cases")) && cells.flat().some(matchesSearch),
    );
  },

  isLinked: () => true,

  draw([id, , cells], open) {
    const opener = make("button", "opener", make("code", "", ...marked(id)));
    const row = make("tr", "case", make("th", "", opener), ...cells.map(drawOutcome));
    const sides = make("td", "");
    sides.colSpan = cells.length + 1;
    const details = make("tr", "details", sides);
    function show(shown) {
      if (shown && !sides.firstChild) {
        sides.append(make("div", "variants", ...cells.map(drawVariant)), drawLink({ case: id }));
      }
      details.hidden = !shown;
      opener.setAttribute("aria-expanded", shown);
    }
    row.addEventListener("click", () => show(details.hidden));
    show(open);
    return make("tbody", "", row, details);
  },
};

function drawOutcome(trials) {
  const scored = trials.filter((trial) => !trial.extra);
  if (!scored.length) return make("td", "outcome muted", words.not_run);
  const status = Object.keys(tones).find((each) => scored.some((trial) => trial.status === each));
  const passes = scored.filter((trial) => trial.status === "passed").length;
  const tone = passes && passes < scored.length ? "warn" : tones[status];
  const counted = scored.length > 1 && (passes || status === "failed");
  const text = counted ? `${words.passed} ${passes}/${scored.length}` : words[status];
  return make("td", `outcome ${tone}`, text);
}

// Draws one variant's trials of a case, with the first that did not pass open.
function drawVariant(trials, column) {
  const telling = trials.find((trial) => trial.status !== "passed") ?? trials[0];
  const drawn = trials.map((trial) => {
    const status = make("b", tones[trial.status], words[trial.status]);
    const summary = make("summary", "", status, ...drawTags(trial));
    const element = make("details", "trial", summary, drawTrialBody(trial));
    element.open = trial === telling;
    return element;
  });
  return make("div", "", make("h3", "", data.variants[column]), ...drawn);
}
