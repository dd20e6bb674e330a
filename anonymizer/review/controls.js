// The mouse and the keys.

const DRAG_PIXELS = 4;

// The highlight or row that the keys act on. It outlasts a visit to the header's controls.
let current = null;
let pressed = null;
let selectedBeforeLabel = null;
let labelByPointer = false;
// Where the other view was left.
let otherPlace = { view: "values", page: 0, item: -1 };

const items = () => [...document.querySelectorAll(".item")];
const everywhere = () => byId("everywhere").checked;

function mentionsOf({ group, entry, span }) {
  if (group) return standingFor(group);
  return everywhere() ? mentionsLike(entry, span) : [[entry, span]];
}

const here = () => ({ view, page, item: items().indexOf(current) });

// The focus stays on its row, or goes to whatever now stands at `place` in the text.
function changed(message, place = itemOf.get(current)) {
  const { item: index } = here();
  render(false);
  const own = items().filter((item) => place?.entry && itemOf.get(item).entry === place.entry);
  current = view === "values"
    ? items()[Math.min(index, items().length - 1)]
    : own.findLast((item) => itemOf.get(item).span.start <= place.span.start) ?? own[0];
  current?.focus({ preventScroll: true });
  tell(message);
}

function markItem(item, label) {
  beginStep();
  const { marked, left } = mark(item.group?.mentions ?? [[item.entry, item.span]], label, everywhere() ? texts : []);
  const others = left ? ` ${count(left, "mention")} in lower case kept; mark one to hide those too.` : "";
  changed(`${count(marked, "mention")} to hide as ${label}.${others}`, item);
}

function toggle(item) {
  if (!item) return tell("First go to a finding, with J.");
  const mentions = mentionsOf(item);
  const on = item.group ? !mentions.some(([, span]) => span.on) : !item.span.on;
  const { kind, label } = item.group ?? item.span;
  if (on && kind === "near") return markItem(item, label);
  beginStep();
  const targets = mentions.filter(([, span]) => span.on !== on);
  setHidden(targets, on);
  const unmarks = targets.some(([, span]) => span.kind === "added");
  changed(`${count(targets.length, "mention")} ${on ? "to hide" : unmarks ? "unmarked" : "to keep"}.`, item);
}

function selectedText() {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const found = [...document.querySelectorAll(".text, .excerpt")].filter((body) => range.intersectsNode(body)).map((body) => {
    const { entry, from } = textOfElement.get(body);
    const offset = (node, position, otherwise) => {
      if (!body.contains(node)) return from + otherwise;
      const before = new Range();
      before.setStart(body, 0);
      before.setEnd(node, position);
      return from + before.toString().length;
    };
    const start = offset(range.startContainer, range.startOffset, 0);
    const raw = entry.text.slice(start, offset(range.endContainer, range.endOffset, body.textContent.length));
    return { entry, span: { start: start + raw.length - raw.trimStart().length, end: start + raw.trimEnd().length } };
  }).filter(({ entry, span }) => LETTER_OR_DIGIT.test(valueOf(entry, span)));
  return found.length === 1 ? found[0] : null;
}

// Without a selection in a text, the highlight or the value in focus takes the chosen label.
function markSelection() {
  const { isCollapsed, anchorNode } = getSelection();
  const meansCurrent = isCollapsed || current?.querySelector(".span")?.contains(anchorNode);
  const item = selectedText() ?? selectedBeforeLabel ?? (meansCurrent && itemOf.get(current));
  if (!item) return tell("First select the missed words, within one text.");
  dropSelection();
  markItem(item, byId("label").value);
}

function dropSelection() {
  getSelection().removeAllRanges();
  selectedBeforeLabel = null;
}

function undo() {
  changed(undoStep() ? "Undone." : "There is nothing to undo.");
}

function goTo(item) {
  current = item;
  dropSelection();
  item?.focus({ preventScroll: true });
  item?.scrollIntoView({ block: "center" });
}

function show(place) {
  ({ view, page } = place);
  render(true);
  // The texts start in view, below the legend.
  byId("texts").scrollIntoView();
  goTo(items()[place.item]);
}

function turn(step) {
  if (page + step < 0 || page + step >= pageCount) return false;
  show({ view, page: page + step });
  return true;
}

function switchView() {
  const left = here();
  show(otherPlace);
  otherPlace = left;
}

function accept(mentions) {
  const unchecked = mentions.filter(([, span]) => !span.checked);
  if (!unchecked.length) return;
  beginStep();
  confirmSpans(unchecked);
  changed("");
}

function acceptPage() {
  accept(items().map((item) => itemOf.get(item)).flatMap(({ group, entry, span }) => (group ? standingFor(group) : [[entry, span]])));
  if (!turn(1)) tell("That was the last page.");
}

// After a click in plain text, the keys go on from there.
function neighbour(step) {
  const all = items();
  if (current) return all[all.indexOf(current) + step];
  const { anchorNode } = getSelection();
  const follows = (item) => !anchorNode || anchorNode.compareDocumentPosition(item) & Node.DOCUMENT_POSITION_FOLLOWING;
  return step > 0 ? all.find(follows) : all.findLast((item) => !follows(item));
}

// Going on accepts the item that is left behind. It stops on each new page, whose plain text must be read too.
function move(step) {
  if (step > 0 && current) accept(mentionsOf(itemOf.get(current)));
  const following = neighbour(step);
  if (following) goTo(following);
  else if (turn(step)) goTo(items().at(step > 0 ? 0 : -1));
  else tell(step > 0 ? "That was the last one." : "That is the first one.");
}

function leaveLabels() {
  if (current && getSelection().isCollapsed) current.focus({ preventScroll: true });
  else byId("label").blur();
}

const KEYS = {
  j: () => move(1),
  a: acceptPage,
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
  // In the list of labels, every letter but M starts a label.
  if (event.target === byId("label") && key !== "m") return key === "escape" && leaveLabels();
  if (!Object.hasOwn(KEYS, key)) return;
  event.preventDefault();
  if (event.repeat && !"jknpu".includes(key)) return;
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
  // A click elsewhere on a row only gives it the focus.
  const item = (event.detail ? event.target.closest(".span") : event.target)?.closest(".item");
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
byId("label").addEventListener("mousedown", () => {
  selectedBeforeLabel = selectedText() ?? selectedBeforeLabel;
  labelByPointer = true;
});
byId("label").addEventListener("blur", () => { labelByPointer = false; });
byId("label").addEventListener("change", () => labelByPointer && leaveLabels());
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
const bars = [document.querySelector("header"), byId("marking")];
const watcher = new ResizeObserver(() => {
  document.documentElement.style.setProperty("--covered", `${Math.max(...bars.map((bar) => bar.offsetHeight))}px`);
});
for (const bar of bars) watcher.observe(bar);

renderPreamble();
render(true);
