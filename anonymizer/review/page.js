// Document text reaches the page through text nodes only. Offsets are UTF-16 units here, and code points outside.
"use strict";

const PAGE_CHARACTERS = 30000;
const PAGE_TEXTS = 200;
const WORD_CHARACTER = /[\p{L}\p{N}\p{M}]/u;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const texts = data.texts.map(loadText);
const pages = paginate(texts);
const openedPages = new Set();
const textOfElement = new WeakMap();
const spanOfElement = new WeakMap();
let page = 0;
let unexported = false;

// Offsets

// Gives a function that converts offsets, taken in rising order, to UTF-16 units or back to code points.
function offsetConverter(text, toUnits) {
  let units = 0;
  let points = 0;
  return (offset) => {
    while ((toUnits ? points : units) < offset) {
      units += text.codePointAt(units) > 0xffff ? 2 : 1;
      points += 1;
    }
    return toUnits ? units : points;
  };
}

// A span is "found", "near" or "added" by the reviewer. It is `on` if it should be hidden.
function loadText(entry) {
  const load = (rows, kind) => {
    const convert = offsetConverter(entry.text, true);
    return rows.map(([start, end, label, score, rule]) => (
      { start: convert(start), end: convert(end), label, score, rule, kind, on: kind === "found" }
    ));
  };
  return { ...entry, proposed: [...load(entry.findings, "found"), ...load(entry.nearMisses, "near")], added: [] };
}

function paginate(entries) {
  const result = [[]];
  let size = 0;
  for (const entry of entries) {
    if (size >= PAGE_CHARACTERS || result.at(-1).length >= PAGE_TEXTS) {
      result.push([]);
      size = 0;
    }
    result.at(-1).push(entry);
    size += entry.text.length;
  }
  return result;
}

// Decisions

const valueOf = (entry, span) => entry.text.slice(span.start, span.end).replace(/[\s\x1c-\x1e\x85]+/g, " ").trim();
// As loose as the match of an allow list, which ignores case, accents and separators.
const looseKey = (value) => value.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

// In order and apart. A marked miss covers what was proposed beneath it, until it is unmarked.
function visibleSpans(entry) {
  const taken = new Uint8Array(entry.text.length);
  const visible = [];
  for (const span of [...entry.added.toReversed(), ...entry.proposed]) {
    if (!taken.subarray(span.start, span.end).includes(1)) {
      taken.fill(1, span.start, span.end);
      visible.push(span);
    }
  }
  return visible.sort((a, b) => a.start - b.start);
}

function* everySpan() {
  for (const entry of texts) {
    for (const span of visibleSpans(entry)) yield [entry, span];
  }
}

function toggle(entry, span) {
  const value = valueOf(entry, span);
  const on = !span.on;
  const targets = byId("everywhere").checked
    ? [...everySpan()].filter(([e, s]) => s.kind === span.kind && s.on !== on && valueOf(e, s) === value)
    : [[entry, span]];
  for (const [, target] of targets) target.on = on;
  for (const [owner] of targets) owner.added = owner.added.filter((added) => added.on);
  changed(`${count(targets.length, "mention")} ${on ? "to hide" : "to keep"}.`);
}

// The mark grows over any hidden span that it touches, so marking never uncovers half a name.
function addMiss(entry, start, end, hidden) {
  for (const span of hidden.filter((s) => s.start < end && start < s.end)) {
    [start, end] = [Math.min(start, span.start), Math.max(end, span.end)];
  }
  entry.added.push({ start, end, label: byId("label").value, kind: "added", on: true });
}

function* wholeMentions(text, value) {
  for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + value.length)) {
    if (!WORD_CHARACTER.test((text[at - 1] ?? "") + (text[at + value.length] ?? ""))) yield at;
  }
}

function selectedText() {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const found = [...document.querySelectorAll(".text")].filter((e) => range.intersectsNode(e)).map((element) => {
    const entry = textOfElement.get(element);
    const offset = (node, position, otherwise) => {
      if (!element.contains(node)) return otherwise;
      const before = new Range();
      before.setStart(element, 0);
      before.setEnd(node, position);
      return before.toString().length;
    };
    const start = offset(range.startContainer, range.startOffset, 0);
    const raw = entry.text.slice(start, offset(range.endContainer, range.endOffset, entry.text.length));
    return { entry, start: start + raw.length - raw.trimStart().length, value: raw.trim() };
  }).filter(({ value }) => WORD_CHARACTER.test(value));
  return found.length === 1 ? found[0] : null;
}

function markSelection() {
  const selected = selectedText();
  if (!selected) return tell("First select the missed words, within one text.");
  const { entry, start, value } = selected;
  const hiddenIn = (owner) => visibleSpans(owner).filter((span) => span.on);
  addMiss(entry, start, start + value.length, hiddenIn(entry));
  let marked = 1;
  for (const other of byId("everywhere").checked ? texts.filter((e) => e.text.includes(value)) : []) {
    const hidden = hiddenIn(other);
    for (const at of wholeMentions(other.text, value)) {
      if (hidden.some((span) => span.start <= at && at + value.length <= span.end)) continue;
      addMiss(other, at, at + value.length, hidden);
      marked += 1;
    }
  }
  getSelection().removeAllRanges();
  changed(`${count(marked, "mention")} to hide.`);
}

function changed(message) {
  unexported = true;
  render();
  tell(message);
}

// Exports

function values(wanted) {
  return [...new Set([...everySpan()].filter(([, span]) => wanted(span)).map((pair) => valueOf(...pair)))];
}

function download(name, lines, message) {
  if (!lines.length) return tell(`Nothing to export. ${message}`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(lines.map((line) => `${line}\n`), { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  unexported = false;
  tell(`${name}: ${count(lines.length, "line")}. ${message}`);
}

// An allow list applies everywhere, so a value that is an identifier anywhere stays off it.
function exportAllowed() {
  const hidden = new Set(values((span) => span.on).map(looseKey));
  const rejected = values((span) => span.kind === "found" && !span.on);
  const allowed = rejected.filter((value) => !hidden.has(looseKey(value)));
  const left = rejected.length - allowed.length;
  download("allow.txt", allowed, left ? `${count(left, "value")} left out, as still hidden elsewhere.` : "");
}

function exportKnown() {
  download("known.txt", values((span) => span.kind !== "found" && span.on), "");
}

// Pages that nobody opened would pass the detector's own findings off as the truth.
function exportLabelled() {
  const lines = pages.filter((_, index) => openedPages.has(index)).flat().map((entry) => {
    const convert = offsetConverter(entry.text, false);
    const spans = visibleSpans(entry).filter((span) => span.on)
      .map((span) => ({ start: convert(span.start), end: convert(span.end), label: span.label }));
    const id = [heading(entry), entry.field].filter(Boolean).join(", ");
    return JSON.stringify({ id, text: entry.text, hint: entry.hint ?? undefined, spans });
  });
  const unopened = pages.length - openedPages.size;
  download("labelled.jsonl", lines, unopened ? `${count(unopened, "unopened page")} left out.` : "");
}

// The page

function count(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

function tell(message) {
  byId("status").textContent = message;
}

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function heading(entry) {
  const source = entry.source === "-" ? "standard input" : entry.source;
  return source + (entry.record === null ? "" : `, record ${entry.record}`)
    + (entry.offset ? `, from character ${entry.offset}` : "");
}

function renderText(entry, focused) {
  const body = element("div", "text");
  textOfElement.set(body, entry);
  let position = 0;
  for (const span of visibleSpans(entry)) {
    const mark = element("span", `span ${span.kind}${span.on ? " on" : ""}`, entry.text.slice(span.start, span.end));
    mark.dataset.label = span.label;
    mark.title = span.kind === "added" ? span.label : `${span.label}, ${span.rule}, score ${span.score}`;
    mark.tabIndex = 0;
    mark.setAttribute("role", "button");
    mark.setAttribute("aria-pressed", span.on);
    if (span === focused) queueMicrotask(() => mark.focus({ preventScroll: true }));
    spanOfElement.set(mark, span);
    body.append(entry.text.slice(position, span.start), mark);
    position = span.end;
  }
  body.append(entry.text.slice(position));
  const row = element("div", "row");
  row.append(...(entry.field === null ? [] : [element("div", "field", entry.field)]), body);
  return row;
}

function render() {
  const focused = spanOfElement.get(document.activeElement);
  const content = new DocumentFragment();
  pages[page].forEach((entry, index, entries) => {
    if (!index || heading(entry) !== heading(entries[index - 1])) content.append(element("h2", "", heading(entry)));
    content.append(renderText(entry, focused));
  });
  byId("texts").replaceChildren(texts.length ? content : element("p", "", "There is no text to review."));
  openedPages.add(page);
  byId("position").textContent = `Page ${page + 1} of ${pages.length}`;
  byId("previous").disabled = page === 0;
  byId("next").disabled = page === pages.length - 1;
  const spans = [...everySpan()].map(([, span]) => span);
  const total = (found, on) => spans.filter((span) => (span.kind === "found") === found && span.on === on).length;
  byId("totals").textContent = [
    count(total(true, true), "finding"),
    `${total(true, false).toLocaleString("en")} rejected`,
    count(total(false, false), "near miss", "near misses"),
    `${count(total(false, true), "miss", "misses")} marked`,
  ].join(" · ");
}

function turn(step) {
  page += step;
  render();
  scrollTo(0, 0);
}

function activate(event) {
  const span = spanOfElement.get(event.target);
  if (!span) return;
  event.preventDefault();
  toggle(textOfElement.get(event.target.parentElement), span);
}

// A drag that selects words inside a finding ends in a click too.
byId("texts").addEventListener("click", (event) => getSelection().isCollapsed && activate(event));
byId("texts").addEventListener("keydown", (event) => ["Enter", " "].includes(event.key) && activate(event));
addEventListener("keydown", (event) => {
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (event.key.toLowerCase() === "m" && !modified && event.target !== byId("label")) markSelection();
});
addEventListener("beforeunload", (event) => unexported && event.preventDefault());
byId("mark").addEventListener("click", markSelection);
byId("previous").addEventListener("click", () => turn(-1));
byId("next").addEventListener("click", () => turn(1));
byId("export-allow").addEventListener("click", exportAllowed);
byId("export-known").addEventListener("click", exportKnown);
byId("export-labelled").addEventListener("click", exportLabelled);

for (const label of data.labels) byId("label").add(new Option(label, label, false, label === "PERSON"));
for (const notice of data.notices) byId("notices").append(element("li", "", notice));
render();
