// The mouse and the keys.

const DRAG_PIXELS = 4;

// The highlight or row that the keys act on. It outlasts a visit to the header's controls.
let current = null;
let pressed = null;
let selectedBeforeLabel = null;

const items = () => [...document.querySelectorAll(".item")];
const everywhere = () => byId("everywhere").checked;

function mentionsOf({ group, entry, span }) {
  if (group) return standingFor(group);
  return everywhere() ? mentionsLike(entry, span) : [[entry, span]];
}

function changed(message, place = itemOf.get(current)) {
  const index = items().indexOf(current);
  render(false);
  const own = items().filter((item) => place?.entry && itemOf.get(item).entry === place.entry);
  current = place?.group
    ? items()[Math.min(index, items().length - 1)]
    : own.findLast((item) => itemOf.get(item).span.start <= place.span.start) ?? own[0];
  current?.focus({ preventScroll: true });
  tell(message);
}

function markItem({ group, entry, span }, label) {
  if (!group) return mark(entry, span, label, everywhere());
  for (const [owner, own] of groupBy(group.mentions, ([e]) => e)) {
    addMarks(owner, own.map(([, s]) => wholeWords(owner.text, s)), label);
  }
  return group.mentions.length - 1 + mark(...group.mentions[0], label, everywhere());
}

function toggle(item) {
  if (!item) return tell("First go to a finding, with J.");
  const mentions = mentionsOf(item);
  const on = item.group ? !mentions.some(([, span]) => span.on) : !item.span.on;
  const { kind, label } = item.group ?? item.span;
  beginStep();
  if (on && kind === "near") return changed(`${count(markItem(item, label), "mention")} to hide.`, item);
  const targets = mentions.filter(([, span]) => span.on !== on);
  setHidden(targets, on);
  const unmarks = targets.some(([, span]) => span.kind === "added");
  changed(`${count(targets.length, "mention")} ${on ? "to hide" : unmarks ? "unmarked" : "to keep"}.`, item);
}

function selectedText() {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const found = [...document.querySelectorAll(".text")].filter((body) => range.intersectsNode(body)).map((body) => {
    const entry = textOfElement.get(body);
    const offset = (node, position, otherwise) => {
      if (!body.contains(node)) return otherwise;
      const before = new Range();
      before.setStart(body, 0);
      before.setEnd(node, position);
      return before.toString().length;
    };
    const start = offset(range.startContainer, range.startOffset, 0);
    const raw = entry.text.slice(start, offset(range.endContainer, range.endOffset, entry.text.length));
    return { entry, span: { start: start + raw.length - raw.trimStart().length, end: start + raw.trimEnd().length } };
  }).filter(({ entry, span }) => LETTER_OR_DIGIT.test(valueOf(entry, span)));
  return found.length === 1 ? found[0] : null;
}

// Without a selection, the highlight in focus takes the chosen label.
function markSelection() {
  const item = selectedText() ?? selectedBeforeLabel ?? (getSelection().isCollapsed && itemOf.get(current));
  if (!item) return tell("First select the missed words, within one text.");
  beginStep();
  const label = byId("label").value;
  const marked = markItem(item, label);
  getSelection().removeAllRanges();
  selectedBeforeLabel = null;
  changed(`${count(marked, "mention")} to hide as ${label}.`, item);
}

function undo() {
  changed(undoStep() ? "Undone." : "There is nothing to undo.");
}

function goTo(item) {
  current = item;
  getSelection().removeAllRanges();
  item?.focus({ preventScroll: true });
  item?.scrollIntoView({ block: "center" });
}

function show(newView, page) {
  pageOfView[(view = newView)] = page;
  current = selectedBeforeLabel = null;
  render(true);
  scrollTo(0, 0);
}

function turn(step) {
  const page = pageOfView[view] + step;
  if (page < 0 || page >= pageCount) return false;
  show(view, page);
  return true;
}

function switchView() {
  const other = view === "texts" ? "values" : "texts";
  show(other, pageOfView[other]);
}

// Going on accepts the item that is left behind. It stops on each new page, whose plain text must be read too.
function move(step) {
  const unchecked = step > 0 && current ? mentionsOf(itemOf.get(current)).filter(([, span]) => !span.checked) : [];
  if (unchecked.length) {
    beginStep();
    confirmSpans(unchecked);
    changed("");
  }
  const following = items()[items().indexOf(current) + step];
  if (following) goTo(following);
  else if (turn(step)) goTo(items().at(step > 0 ? 0 : -1));
  else tell(step > 0 ? "That was the last one." : "That is the first one.");
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  x: () => toggle(itemOf.get(current)),
  m: markSelection,
  l: () => byId("label").focus(),
  n: () => turn(1),
  p: () => turn(-1),
  v: switchView,
  u: undo,
  s: saveDecisions,
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const activates = ["Enter", " "].includes(event.key) && itemOf.has(event.target);
  const key = activates ? "x" : event.key.toLowerCase();
  if (!Object.hasOwn(KEYS, key)) return;
  // The label list would take the letter for the start of a label.
  event.preventDefault();
  if (key === "x" && selectedText()) tell("Words are selected: press M to mark them, or click elsewhere.");
  else KEYS[key]();
});

// Browsers differ in where a selection may start, so the pointer's own path tells a drag from a click.
byId("texts").addEventListener("mousedown", (event) => {
  // The second press of a double click selects a word, so the first was no decision.
  if (event.detail === 2 && pressed?.toggled) undo();
  pressed = { x: event.clientX, y: event.clientY, toggled: false };
  current = event.target.closest(".item");
  selectedBeforeLabel = null;
});
byId("texts").addEventListener("mouseup", (event) => {
  if (!pressed || !getSelection().isCollapsed || !isDrag(event)) return;
  const [from, to] = [[pressed.x, pressed.y], [event.clientX, event.clientY]].map((at) => document.caretPositionFromPoint?.(...at));
  if (from && to) getSelection().setBaseAndExtent(from.offsetNode, from.offset, to.offsetNode, to.offset);
});
byId("texts").addEventListener("click", (event) => {
  const item = event.target.closest(".item");
  if (!item || event.detail > 1 || (event.detail && isDrag(event))) return;
  if (!getSelection().isCollapsed) return;
  current = item;
  toggle(itemOf.get(item));
  if (pressed) pressed.toggled = true;
});
byId("texts").addEventListener("focusin", (event) => { current = event.target.closest(".item"); });

function isDrag(event) {
  return Math.hypot(event.clientX - pressed.x, event.clientY - pressed.y) > DRAG_PIXELS;
}

// Some browsers drop the selection when the list takes the focus.
byId("label").addEventListener("mousedown", () => { selectedBeforeLabel = selectedText() ?? selectedBeforeLabel; });
byId("file").addEventListener("change", async ({ target }) => {
  if (target.files.length) loadDecisions(await target.files[0].text());
  target.value = "";
});
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

const BUTTONS = {
  mark: markSelection,
  undo,
  view: switchView,
  previous: KEYS.p,
  next: KEYS.n,
  save: saveDecisions,
  load: () => byId("file").click(),
  "export-allow": exportAllowed,
  "export-known": exportKnown,
  "export-labelled": exportLabelled,
};
for (const [id, action] of Object.entries(BUTTONS)) byId(id).addEventListener("click", () => action());

// The browser then keeps whatever it scrolls to clear of the header, however many rows that takes.
new ResizeObserver(([{ target }]) => {
  document.documentElement.style.setProperty("--header", `${target.offsetHeight}px`);
}).observe(document.querySelector("header"));

renderPreamble();
render(true);
