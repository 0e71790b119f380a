"use strict";
// Draws one trial. `append` makes a text node of a string, so an agent's text is never parsed.
const byId = (id) => document.getElementById(id);
const data = byId("data") && JSON.parse(byId("data").textContent);
const { words, tones } = data ?? {};
const everyTrial = data?.trials ?? data?.cases.flatMap(([, , cells]) => cells.flat()) ?? [];
const repeated = new Set(everyTrial.filter((trial) => trial.trial).map((trial) => trial.id));
const MOST_MARKS = 200;
let wanted = null; // the search, as a pattern

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

// Returns the text as nodes, with the hits of the search marked.
function marked(text) {
  if (!wanted) return [text];
  const pieces = text.split(wanted);
  const rest = pieces.splice(2 * MOST_MARKS).join("");
  return [...pieces.map((piece, n) => (n % 2 ? make("mark", "", piece) : piece)), rest];
}

function textsOf(trial) {
  return [
    trial.reason,
    ...trial.conversations.flatMap(({ turns, checks, files }) => [
      ...turns.flatMap(([, text, tool]) => [tool, text]),
      ...checks.map((check) => check[3]),
      ...(files ?? []).flatMap(([path, , diff]) => [path, diff]),
    ]),
  ];
}

function matchesSearch(trial) {
  return !wanted || wanted.test((trial.text ??= [trial.id, ...textsOf(trial)].join("\n")));
}

// Returns the words around the first hit or, without a search, the cause.
function excerpt(trial) {
  const text = (wanted && textsOf(trial).find((each) => wanted.test(each))) || trial.reason;
  const start = wanted ? Math.max(text.search(wanted) - 30, 0) : 0;
  return (start ? "…" : "") + text.slice(start, start + 200);
}

function drawTurn([role, text, tool, place]) {
  const name = make("code", "", ...marked(tool));
  const label = make("span", "label", `${words[role]} ${place} `, name);
  return make("div", `turn ${role}`, label, make("pre", "", ...marked(text || words.empty)));
}

function drawCheck([outcome, name, critical, reason]) {
  const label = make("code", "typed", critical ? `${name} (${words.critical})` : name);
  const status = make("b", tones[outcome], words[outcome]);
  return make("p", "check", status, " ", label, " ", ...marked(reason));
}

function drawFile([path, change, diff]) {
  const name = make("code", "", ...marked(path));
  const kind = make("span", "muted", words[`change_${change}`]);
  const file = make("details", "diff", make("summary", "", name, " ", kind));
  const lines = make("pre", "");
  for (const line of diff.replace(/\n$/, "").split("\n")) {
    lines.append(make("span", { "+": "good", "-": "bad" }[line[0]] ?? "muted", ...marked(line), "\n"));
  }
  if (diff) file.append(lines);
  file.open = true;
  return file;
}

function drawConversation({ turns, checks, files }, index, all) {
  const part = make("section", "conversation");
  if (all.length > 1) part.append(make("h3", "", `${words.conversation} ${index + 1}`));
  for (const check of checks) part.append(drawCheck(check));
  for (const turn of turns) part.append(drawTurn(turn));
  if (files) part.append(make("h4", "", files.length ? words.files_changed : words.no_files_changed));
  for (const file of files ?? []) part.append(drawFile(file));
  return part;
}

function drawTrialBody(trial) {
  const body = make("div", "", make("p", "label", trial.figures.join(" · ")));
  const checks = trial.conversations.flatMap((each) => each.checks);
  const says = ([, name, , why]) => [`${name}: ${why}`, `${name}：${why}`].includes(trial.reason);
  if (trial.reason && !checks.some(says)) {
    body.append(make("p", "", make("b", "", words.cause), " ", ...marked(trial.reason)));
  }
  body.append(...trial.conversations.map(drawConversation));
  return body;
}

// Returns a trial's number, and a tag if a gate asked for it or its case is broken or flaky.
function drawTags(trial) {
  const tags = (trial.labels ?? []).map((label) => words[`status_${label}`]);
  if (trial.extra) tags.push(words[`kind_${trial.kind}`]);
  const numbered = trial.trial || repeated.has(trial.id);
  const number = numbered ? [make("span", "label", `${words.trial} ${trial.trial}`)] : [];
  return [...number, ...tags.map((tag) => make("span", "tag", tag))];
}

function drawLink(place) {
  const link = make("a", "permalink", words.link);
  link.href = `#${new URLSearchParams(place)}`;
  return link;
}
