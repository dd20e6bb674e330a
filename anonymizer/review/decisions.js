// What is hidden in each text. Offsets are UTF-16 units here, and code points outside.
"use strict";

const PAGE_CHARACTERS = 30000;
const PAGE_TEXTS = 200;
const MOST_UNDONE = 200;
const SURE = 0.9;
const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u;
// Scripts that set no spaces are left out, or a word would be a whole sentence.
const IN_A_WORD = String.raw`(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}])[\p{L}\p{N}\p{M}]`;
// A decimal number is one word, or a mark on 103 would change a result of 103.5.
const INSIDE_A_WORD = new RegExp(String.raw`(?<=${IN_A_WORD})(?=${IN_A_WORD})|(?<=\d)(?=\.\d)|(?<=\d\.)(?=\d)`, "uy");

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const texts = data.texts.map(loadText);
const pages = paginate(texts);
const documents = groupBy(texts, (entry) => entry.document);
const changedDocuments = new Set(documents.keys());
const openedPages = new Set();
const undoSteps = [];
let unsaved = false;

// Gives a function that converts offsets to UTF-16 units, or back to code points.
function offsetConverter(text, toUnits) {
  if (!/[\u{10000}-\u{10ffff}]/u.test(text)) return (offset) => offset;
  const units = [0];
  for (const character of text) units.push(units.at(-1) + character.length);
  const points = toUnits || new Map(units.map((unit, point) => [unit, point]));
  return (offset) => (toUnits ? units[offset] : points.get(offset));
}

// A span is "found", "near" or "added" by the reviewer. It is `on` if it will be hidden.
function loadText(entry) {
  const convert = offsetConverter(entry.text, true);
  const load = (rows, kind) => rows.map(([start, end, label, score, rule, entity, becomes]) => (
    { start: convert(start), end: convert(end), label, score, rule, entity, becomes, kind, on: kind === "found", checked: false }
  ));
  const telling = entry.telling.map(([start, end, categories]) => ({ start: convert(start), end: convert(end), categories }));
  return { ...entry, telling, proposed: [...load(entry.findings, "found"), ...load(entry.nearMisses, "near")], added: [] };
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

const valueOf = (entry, span) => entry.text.slice(span.start, span.end).replace(/[\s\x1c-\x1e\x85]+/g, " ").trim();
const overlap = (a, b) => a.start < b.end && b.start < a.end;
const isRejected = (span) => span.kind === "found" && !span.on;

// In order and apart. A mark covers what was proposed beneath it, until it is unmarked.
function visibleSpans(entry) {
  if (entry.visible) return entry.visible;
  const taken = new Uint8Array(entry.text.length);
  const visible = [];
  for (const span of [...entry.added, ...entry.proposed]) {
    if (!taken.subarray(span.start, span.end).includes(1)) {
      taken.fill(1, span.start, span.end);
      visible.push(span);
    }
  }
  return (entry.visible = visible.sort((a, b) => a.start - b.start));
}

const hiddenSpans = (entry) => visibleSpans(entry).filter((span) => span.on);
const everySpan = () => texts.flatMap((entry) => visibleSpans(entry).map((span) => [entry, span]));

// A mark goes as it came, in any letter case. A rejection uncovers, so it holds for one spelling only.
function mentionsLike(entry, span) {
  const spelling = (e, s) => (s.kind === "added" ? valueOf(e, s).toLowerCase() : valueOf(e, s));
  const value = spelling(entry, span);
  return texts.flatMap((e) => visibleSpans(e).filter((s) => s.kind === span.kind && spelling(e, s) === value).map((s) => [e, s]));
}

// Changes

function beginStep() {
  undoSteps.push(new Map());
  if (undoSteps.length > MOST_UNDONE) undoSteps.shift();
}

// Call it before each change to a text.
function touch(entry) {
  const step = undoSteps.at(-1);
  if (!step.has(entry)) step.set(entry, { added: [...entry.added], states: entry.proposed.map((s) => [s.on, s.checked]) });
  outdate(entry);
}

function outdate(entry) {
  entry.visible = null;
  changedDocuments.add(entry.document);
  unsaved = true;
}

function undoStep() {
  const step = undoSteps.pop();
  for (const [entry, { added, states }] of step ?? []) {
    entry.added = added;
    entry.proposed.forEach((span, index) => { [span.on, span.checked] = states[index]; });
    outdate(entry);
  }
  return Boolean(step);
}

function confirmSpans(mentions) {
  for (const [entry, span] of mentions.filter(([, s]) => !s.checked)) {
    touch(entry);
    span.checked = true;
  }
}

// For findings and marks. A near miss is hidden by marking it.
function setHidden(mentions, on) {
  for (const [entry, span] of mentions) {
    touch(entry);
    if (span.kind !== "added") Object.assign(span, { on, checked: true });
    else entry.added = entry.added.filter((added) => added !== span);
  }
  // A finding that comes back takes the place of any mark inside it.
  for (const [entry, span] of on ? mentions : []) entry.added = entry.added.filter((added) => !overlap(added, span));
}

function splitsWord(text, at) {
  INSIDE_A_WORD.lastIndex = at;
  return INSIDE_A_WORD.test(text);
}

function wholeWords(text, { start, end }) {
  while (splitsWord(text, start)) start -= 1;
  while (splitsWord(text, end)) end += 1;
  return { start, end };
}

const newMark = (start, end, label) => ({ start, end, label, kind: "added", on: true, checked: true });

// A mark grows over any hidden span that it touches, so it never uncovers half a name. Line ends stay.
function addMarks(entry, ranges, label) {
  const merged = [];
  const hidden = hiddenSpans(entry).map(({ start, end }) => ({ start, end }));
  for (const range of [...ranges.map((r) => ({ ...r, isNew: true })), ...hidden].sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && range.start < last.end) Object.assign(last, { end: Math.max(last.end, range.end), isNew: last.isNew || range.isNew });
    else merged.push(range);
  }
  touch(entry);
  const marked = new Uint8Array(entry.text.length);
  const marks = merged.filter((range) => range.isNew).flatMap(({ start, end }) => {
    marked.fill(1, start, end);
    return [...entry.text.slice(start, end).matchAll(/\S(?:[^\r\n]*\S)?/g)]
      .map((line) => newMark(start + line.index, start + line.index + line[0].length, label));
  });
  entry.added = [...entry.added.filter((added) => !marked[added.start]), ...marks];
}

// The whole-word mentions that a mark would change. One inside a longer hidden span is hidden already.
function mentionsToMark(entry, pattern, label) {
  const ranges = [...entry.text.matchAll(pattern)].map((match) => ({ start: match.index, end: match.index + match[0].length }));
  const hidden = ranges.length ? hiddenSpans(entry) : [];
  let next = 0;
  return ranges.filter(({ start, end }) => {
    while (hidden[next] && hidden[next].end <= start) next += 1;
    const around = hidden[next];
    const isInside = around && around.start <= start && end <= around.end;
    const relabels = isInside && around.end - around.start === end - start && around.label !== label;
    return !splitsWord(entry.text, start) && !splitsWord(entry.text, end) && (!isInside || relabels);
  });
}

// Letter case is ignored, except that "Will" is no reason to hide "will": those mentions are counted as `left`.
function markValue(value, label, entries) {
  const words = value.split(" ").map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = new RegExp(words.join("\\s+"), "giu");
  const isLower = (text) => text === text.toLowerCase();
  const counts = { marked: 0, left: 0 };
  for (const entry of entries) {
    const mentions = mentionsToMark(entry, pattern, label);
    const ranges = mentions.filter((range) => isLower(value) || !isLower(valueOf(entry, range)));
    if (ranges.length) addMarks(entry, ranges, label);
    counts.marked += ranges.length;
    counts.left += mentions.length - ranges.length;
  }
  return counts;
}

// Marks mentions of one value, and then its others in `entries`.
function mark(mentions, label, entries) {
  for (const [entry, own] of groupBy(mentions, ([e]) => e)) {
    addMarks(entry, own.map(([, span]) => wholeWords(entry.text, span)), label);
  }
  const [entry, span] = mentions[0];
  const grown = entry.added.find((added) => added.start <= span.start && span.end <= added.end) ?? wholeWords(entry.text, span);
  const { marked, left } = markValue(valueOf(entry, grown), label, entries);
  return { marked: marked + mentions.length, left };
}

// What each span becomes

// Numbers tags as `run` does. A mark joins the finding whose value, or part of a name, it repeats.
function settleReplacements() {
  for (const number of changedDocuments) {
    const entries = documents.get(number);
    const entities = entries.some((entry) => entry.added.length) ? knownEntities(entries) : null;
    const numbers = new Map();
    for (const entry of entries) {
      for (const span of hiddenSpans(entry)) {
        if (span.kind === "added") {
          const name = `${span.label} ${valueOf(entry, span).toLowerCase()}`;
          if (!entities.get(name)) entities.set(name, -1 - numbers.size - entities.size);
          span.entity = entities.get(name);
          span.becomes = "becomes" in entry ? entry.becomes : data.labels[span.label];
        }
        if (!numbers.has(span.label)) numbers.set(span.label, new Map());
        const own = numbers.get(span.label);
        if (span.becomes == null && !own.has(span.entity)) own.set(span.entity, own.size + 1);
        span.replacement = span.becomes ?? entry.inPlaceOfTag ?? `[${span.label}_${own.get(span.entity)}]`;
      }
    }
  }
  changedDocuments.clear();
}

// Null stands for a value that several entities share.
function knownEntities(entries) {
  const entities = new Map();
  for (const entry of entries) {
    for (const span of hiddenSpans(entry).filter(({ kind }) => kind === "found")) {
      const value = valueOf(entry, span).toLowerCase();
      for (const part of [value, ...(span.label === "PERSON" ? value.split(/[ ,]+/) : [])]) {
        const name = `${span.label} ${part}`;
        entities.set(name, entities.has(name) && entities.get(name) !== span.entity ? null : span.entity);
      }
    }
  }
  return entities;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// Doubtful findings, then near misses, then the rest.
function byValue(mentions) {
  const groups = [...groupBy(mentions, ([e, s]) => `${s.kind} ${s.label} ${valueOf(e, s)}`).values()].map((own) => {
    const { kind, label } = own[0][1];
    const score = own.reduce((sum, [, span]) => sum + (span.score ?? 1), 0) / own.length;
    const rank = kind === "near" ? 2 - score : score < SURE ? score : 2 + score;
    return { kind, label, score, rank, mentions: own, value: valueOf(...own[0]) };
  });
  return groups.sort((a, b) => a.rank - b.rank || b.mentions.length - a.mentions.length);
}

// Made before any decision, so that none moves a row.
const proposedGroups = byValue(everySpan());

function valueGroups() {
  const marks = texts.flatMap((entry) => entry.added
    .filter((added) => !entry.proposed.some((span) => span.start === added.start && span.end === added.end))
    .map((added) => [entry, added]));
  return [...proposedGroups, ...byValue(marks)];
}

// The spans that now stand where a group's mentions were proposed.
function standingFor(group) {
  return group.mentions.flatMap(([entry, span]) => {
    const marks = entry.added.filter((added) => overlap(added, span));
    return (marks.length ? marks : [span]).map((standing) => [entry, standing]);
  });
}
