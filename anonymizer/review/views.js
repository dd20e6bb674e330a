// The two views. Document text reaches the page through text nodes only.

const PAGE_VALUES = 100;
const CONTEXT = 45;
const EXAMPLES = 2;
const OPEN_SENTENCES = 5;

// For each element whose words can be marked, its text and where in that it starts.
const textOfElement = new WeakMap();
// For each highlight its text and span, and for each row its group.
const itemOf = new WeakMap();
let view = "texts";
let page = 0;
let pageCount = 1;

function count(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

function tell(message) {
  byId("status").textContent = message;
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function heading(entry) {
  const source = entry.source === "-" ? "standard input" : entry.source;
  return source + (entry.record === null ? "" : `, record ${entry.record}`)
    + (entry.offset ? `, from character ${entry.offset}` : "");
}

const classesOf = (span) => `span ${span.kind}${span.on ? " on" : ""}${span.checked ? " checked" : ""}`;
const shownReplacement = (span) => span.replacement || "(removed)";
// What a text's elements depend on. Where that is unchanged they stay, and with them the selection and the focus.
const layoutOf = (entry) => visibleSpans(entry).map((span) => [span.start, span.end, span.kind]).join();

function fillText(body, entry) {
  const parts = new DocumentFragment();
  let position = 0;
  for (const span of visibleSpans(entry)) {
    const highlight = element("span", "", entry.text.slice(span.start, span.end));
    highlight.tabIndex = 0;
    highlight.setAttribute("role", "button");
    parts.append(entry.text.slice(position, span.start), highlight);
    position = span.end;
  }
  parts.append(entry.text.slice(position));
  body.replaceChildren(parts);
  body.dataset.layout = layoutOf(entry);
}

function refreshText(body) {
  const { entry } = textOfElement.get(body);
  if (body.dataset.layout !== layoutOf(entry)) fillText(body, entry);
  visibleSpans(entry).forEach((span, index) => {
    const highlight = body.children[index];
    highlight.className = `item ${classesOf(span)}`;
    highlight.dataset.becomes = span.on ? shownReplacement(span) : "";
    highlight.title = span.kind === "added" ? span.label : `${span.label}, ${span.rule}, score ${span.score}`;
    highlight.setAttribute("aria-pressed", span.on);
    itemOf.set(highlight, { entry, span });
  });
}

function tellingSentences(entry) {
  if (!entry.telling.length) return [];
  const sentences = entry.telling.map((s) => element("li", "", element("b", "", `${s.categories.join(", ")}: `), valueOf(entry, s)));
  const title = element("summary", "", `${count(sentences.length, "sentence")} that may tell something about a person`);
  return [Object.assign(element("details", "telling", title, element("ul", "", ...sentences)), { open: sentences.length <= OPEN_SENTENCES })];
}

function textRows(entries) {
  return entries.flatMap((entry, index) => {
    const body = element("div", "text");
    textOfElement.set(body, { entry, from: 0 });
    const row = element("div", "row", ...(entry.field === null ? [] : [element("div", "field", entry.field)]), body);
    const copies = entry.copies ? `, and ${count(entry.copies, "identical copy", "identical copies")}` : "";
    const isFirst = !index || heading(entry) !== heading(entries[index - 1]);
    return [...(isFirst ? [element("h2", "", heading(entry) + copies)] : []), row, ...tellingSentences(entry)];
  });
}

function example([entry, span]) {
  const [from, to] = [Math.max(0, span.start - CONTEXT), span.end + CONTEXT];
  const part = (start, end) => entry.text.slice(start, end);
  const excerpt = element("span", "excerpt", part(from, span.start), element("b", "", part(span.start, span.end)), part(span.end, to));
  textOfElement.set(excerpt, { entry, from });
  return element("div", "", entry.field ? `${entry.field}: ` : "", from ? "…" : "", excerpt, to < entry.text.length ? "…" : "");
}

function valueRow(group) {
  const standing = standingFor(group).map(([, span]) => span);
  const hidden = standing.filter((span) => span.on);
  const replacements = [...new Set(hidden.map(shownReplacement))];
  const becomes = replacements.slice(0, 2).join(", ") + (replacements.length > 2 ? ", …" : "");
  const partly = hidden.length < standing.length ? `, ${standing.length - hidden.length} kept` : "";
  const origin = { found: "score", near: "near miss, score" }[group.kind];
  const row = element(
    "div",
    "item value",
    element("div", "", element("span", classesOf(hidden[0] ?? standing[0]), group.value), " ",
      element("span", "becomes", hidden.length ? `→ ${becomes}${partly}` : "kept")),
    element("div", "facts", [count(group.mentions.length, "mention"), group.label, origin ? `${origin} ${group.score.toFixed(2)}` : "marked",
      ...(standing.every((span) => span.checked) ? ["✓\u00a0checked"] : [])].join(" · ")),
    element("div", "examples", ...group.mentions.slice(0, EXAMPLES).map(example)),
  );
  row.tabIndex = 0;
  row.setAttribute("role", "button");
  row.setAttribute("aria-pressed", hidden.length > 0);
  itemOf.set(row, { group });
  return row;
}

function renderTotals() {
  const spans = texts.flatMap(visibleSpans);
  const total = (wanted) => spans.filter(wanted).length;
  const rejected = texts.reduce((sum, entry) => sum + entry.proposed.filter(isRejected).length, 0);
  byId("totals").textContent = [
    count(total((span) => span.kind === "found" && span.on), "finding"),
    `${rejected.toLocaleString("en")} rejected`,
    count(total((span) => span.kind === "near"), "near miss", "near misses"),
    `${count(total((span) => span.kind === "added"), "miss", "misses")} marked`,
  ].join(" · ");
  const done = total((span) => span.checked).toLocaleString("en");
  byId("done").textContent = `${done} of ${spans.length.toLocaleString("en")} checked${unsaved ? " · not saved" : ""}`;
}

// `anew` is for another page or view.
function render(anew) {
  settleReplacements();
  const groups = view === "values" ? valueGroups() : [];
  pageCount = view === "values" ? Math.max(1, Math.ceil(groups.length / PAGE_VALUES)) : pages.length;
  page = Math.min(page, pageCount - 1);
  if (view === "values" || anew) {
    const rows = view === "values" ? groups.slice(page * PAGE_VALUES, (page + 1) * PAGE_VALUES).map(valueRow) : textRows(pages[page]);
    byId("texts").replaceChildren(...(rows.length ? rows : [element("p", "", "There is nothing to review.")]));
  }
  if (view === "texts") openedPages.add(page);
  document.querySelectorAll(".text").forEach(refreshText);
  byId("position").textContent = `Page ${page + 1} of ${pageCount}`;
  byId("previous").disabled = page === 0;
  byId("next").disabled = page === pageCount - 1;
  byId("view").textContent = view === "texts" ? "Group by value" : "Show the texts";
  renderTotals();
}

function renderPreamble() {
  for (const label of Object.keys(data.labels)) byId("label").add(new Option(label, label, false, label === "PERSON"));
  for (const notice of data.notices) byId("notices").append(element("li", "", notice));
  for (const [source, treatments] of data.keptColumns) {
    const items = treatments.map(([treatment, names]) => element("li", "", `${names.join(", ")}: `, element("b", "", treatment)));
    byId("kept").append(element("h2", "", source), element("ul", "", ...items));
  }
  byId("kept").hidden = !data.keptColumns.length;
}
