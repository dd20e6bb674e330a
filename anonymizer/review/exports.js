// The file of decisions, and the lists.

const NOTICE = "Sensitive. This file holds original values; guard it as you do the input.";
// What a loaded file says of texts that are not on this page. It is saved again as it came.
let elsewhere = { texts: {}, marked: [] };

// As loose as the match of an allow list, which ignores case, accents and separators.
const looseKey = (value) => value.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

function download(name, lines, message) {
  if (!lines.length) return tell(`Nothing to export. ${message}`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(lines.map((line) => `${line}\n`), { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  tell(`${name}: ${message}`);
}

function exportList(name, lines, message = "") {
  download(name, lines, lines.length ? `${count(lines.length, "line")}. ${message}` : message);
}

const markedValues = () => new Map(texts.flatMap((entry) => entry.added.map((span) => [valueOf(entry, span), span.label])));

function saveDecisions() {
  const decided = texts.map((entry) => {
    const convert = offsetConverter(entry.text, false);
    const range = (span) => [convert(span.start), convert(span.end)];
    const lists = {
      hide: hiddenSpans(entry).map((span) => [...range(span), span.label, span.entity]),
      keep: entry.proposed.filter(isRejected).map(range),
      marks: entry.added.map((span) => convert(span.start)),
      checked: entry.proposed.filter((span) => span.checked).map(range),
    };
    return [entry.id, Object.fromEntries(Object.entries(lists).filter(([, list]) => list.length))];
  });
  const saved = {
    anonymizer_decisions: data.version,
    notice: NOTICE,
    marked: [...new Map([...elsewhere.marked, ...markedValues()])],
    place: here(),
    opened: [...openedPages].flatMap((index) => pages[index].slice(0, 1).map((entry) => entry.id)),
    texts: { ...elsewhere.texts, ...Object.fromEntries(decided) },
  };
  download("decisions.json", [JSON.stringify(saved)], "give it to run --decisions, or load it here to go on.");
  unsaved = false;
  renderTotals();
}

// Throws if the file is damaged, before anything has changed.
function readDecided(entry, { hide = [], keep = [], marks = [], checked = [] }) {
  const convert = offsetConverter(entry.text, true);
  const range = ([start, end]) => {
    if (!(convert(start) >= 0 && convert(start) < convert(end) && convert(end) <= entry.text.length)) throw new RangeError();
    return [convert(start), convert(end)];
  };
  const named = (list) => new Set(list.map((row) => range(row).join()));
  const found = new Set(entry.proposed.filter((s) => s.kind === "found").map((s) => [s.start, s.end, s.label].join()));
  const marked = new Set(marks);
  const added = hide.filter((row) => marked.has(row[0]) || !found.has([...range(row), row[2]].join()))
    .map((row) => newMark(...range(row), String(row[2])));
  return { entry, added, kept: named(keep), checked: named(checked) };
}

function loadDecisions(content) {
  let saved, decided, marked, opened;
  try {
    saved = JSON.parse(content);
    if (saved.anonymizer_decisions > data.version) return tell("That file was saved by a later release.");
    decided = texts.filter((entry) => Object.hasOwn(saved.texts, entry.id)).map((e) => readDecided(e, saved.texts[e.id]));
    [marked, opened] = [[...new Map(saved.marked)].map((pair) => pair.map(String)), new Set(saved.opened)];
  } catch {
    return tell("That is not a file of decisions, or it is damaged. Nothing was changed.");
  }
  if (!decided.length) return tell("Those decisions are for other texts. Nothing was changed.");
  if (unsaved && !confirm("Replace the decisions that you have not saved?")) return tell("Nothing was changed.");
  beginStep();
  // `run` would hide the marked values in these, so they must not pass for reviewed without them.
  const newTexts = texts.filter((entry) => !Object.hasOwn(saved.texts, entry.id));
  for (const [value, label] of marked) markValue(value, label, newTexts);
  for (const { entry, added, kept, checked } of decided) {
    touch(entry);
    entry.added = [];
    for (const span of entry.proposed) {
      const name = [span.start, span.end].join();
      Object.assign(span, { on: span.kind === "found" && !kept.has(name), checked: checked.has(name) });
    }
    // A page made anew may have a longer finding there, which the mark must not uncover.
    for (const [label, ranges] of groupBy(added, (span) => span.label)) addMarks(entry, ranges, label);
    delete saved.texts[entry.id];
  }
  pages.forEach((entries, index) => opened.has(entries[0].id) && openedPages.add(index));
  const others = Object.keys(saved.texts).length;
  elsewhere = { texts: saved.texts, marked: others ? marked : [] };
  unsaved = false;
  const place = { view: saved.place?.view === "values" ? "values" : "texts", page: saved.place?.page >>> 0, item: saved.place?.item | 0 };
  if (place.view !== view) otherPlace = here();
  show(place);
  tell([
    `Loaded the decisions on ${count(decided.length, "text")}.`,
    newTexts.length ? `New or changed since: ${newTexts.length}.` : "",
    others ? `Not on this page: ${others}.` : "",
  ].join(" "));
}

// An allow list applies everywhere, so a value that is an identifier anywhere stays off it.
function exportAllowed() {
  const hidden = new Set(everySpan().filter(([, span]) => span.on).map((pair) => looseKey(valueOf(...pair))));
  const rejected = new Set(texts.flatMap((entry) => entry.proposed.filter(isRejected).map((span) => valueOf(entry, span))));
  const allowed = [...rejected].filter((value) => !hidden.has(looseKey(value)));
  const left = rejected.size - allowed.length;
  exportList("allow.txt", allowed, left ? `${count(left, "value")} left out, as still hidden elsewhere.` : "");
}

function exportKnown() {
  exportList("known.txt", [...markedValues()].map((pair) => pair.join("\t")));
}

// Pages that nobody opened would pass the detector's own findings off as the truth.
function exportLabelled() {
  const lines = pages.filter((_, index) => openedPages.has(index)).flat().map((entry) => {
    const convert = offsetConverter(entry.text, false);
    const spans = hiddenSpans(entry).map((span) => ({ start: convert(span.start), end: convert(span.end), label: span.label }));
    const id = [heading(entry), entry.field].filter(Boolean).join(", ");
    return JSON.stringify({ id, text: entry.text, hint: entry.hint ?? undefined, spans });
  });
  const unopened = pages.length - openedPages.size;
  exportList("labelled.jsonl", lines, unopened ? `${count(unopened, "unopened page")} left out.` : "");
}
