// The review desk: one screen of questions after another, with the way back.

import { retryMissing } from "./cards.js";
import { byId, counted, runShortcut, swallowsTyping, toast } from "./dom.js";
import { Grid } from "./grid.js";
import { Hand } from "./hand.js";
import { followOutbox, Inspector } from "./inspector.js";
import * as outbox from "./outbox.js";
import { ask } from "./server.js";
import * as verdicts from "./verdicts.js";
import { findConcept, knownConcept, nameOf } from "./vocabulary.js";

const SCREENS_KEPT = 50;
// Keys that run on from before a photo appeared were not meant for it.
const QUIET_MILLISECONDS = 400;

/** Those seen so far. Each has `questions`, and `concept` if it is a grid. */
const screens = [];
const hand = new Hand(() => screens.filter((one) => !one.isDone).flatMap((one) => one.questions), dealt);
let at = 0;
/** The inspector or grid of `screens[at]`, or null while there is none. */
let shown = null;
let isOpen = false;
let version = null;
let strayKeyAt = -Infinity;
let answered = 0;

const idOf = ({ inspection }) => inspection.photo.id;
const isGrid = () => (screens[at] ?? hand).concept !== null;
const inspector = () => (shown instanceof Inspector ? shown : null);
const placeOf = ({ concept, questions }) => ({
  concept,
  questions: questions.map((one) => ({ id: idOf(one), concept: one.concept, mark: one.mark })),
});

function show(index) {
  at = index;
  if (at === screens.length && hand.waiting.length) screens.push({ concept: hand.concept, questions: hand.take() });
  const screen = screens[at];
  const [first] = screen?.questions ?? [];
  if (!screen) shown = null;
  else if (isGrid()) shown = new Grid(screen.questions, screen.concept, draw);
  else {
    const onChange = (fresh) => (first.inspection = fresh);
    shown = new Inspector(first.inspection, { place: placeOf(screen), question: first.concept, onChange });
    if (screen.count !== undefined) shown.refresh();
  }
  byId("reviewing").replaceChildren(...(shown ? [shown.element] : []));
  at -= screens.splice(0, Math.min(at, screens.length - SCREENS_KEPT)).length;
  scrollTo({ top: 0 });
  draw();
  if (isOpen) hand.refill();
}

function dealt(lost) {
  remove(lost, "Another reviewer has that photo now.", (screen) => !screen.isDone);
  if (!shown && hand.waiting.length) show(screens.length);
}

function draw() {
  shown?.draw();
  const [question] = screens[at]?.questions ?? [];
  const said = inspector() && verdicts.verdictOn(shown.inspection, question.concept).shown;
  for (const [id, answer] of [["yes", true], ["no", false]]) {
    Object.assign(byId(id), { hidden: isGrid(), disabled: !shown, ariaPressed: Boolean(shown) && said === answer });
  }
  const picked = isGrid() && shown ? shown.verdicts.filter(([, , yes]) => yes).length : 0;
  Object.assign(byId("submit"), { hidden: !isGrid(), disabled: !shown });
  byId("submit").lastChild.textContent = picked ? `Only ${picked === 1 ? "this one" : `these ${picked}`}` : "None of these";
  byId("next").disabled = !shown;
  byId("next").lastChild.textContent = screens[at]?.isDone ? "Next" : "Skip";
  byId("back").disabled = at === 0;
  byId("undo").disabled = !verdicts.lastStep();
  byId("choosing").hidden = !isGrid();
  byId("mode-single").ariaCurrent = isGrid() ? null : "true";
  byId("mode-grid").ariaCurrent = isGrid() ? "true" : null;
  if (question) byId("mode-grid").hash = `review/${encodeURIComponent(question.concept)}`;
  const unsaved = outbox.entries().length;
  byId("progress").dataset.state = unsaved ? "saving" : "saved";
  byId("progress").textContent = unsaved ? `Saving ${unsaved}…` : answered ? `${counted(answered, "answer")}, all saved` : "";
  byId("reviewer").title = `Verdicts go into the batch ${verdicts.batchName()}`;
  byId("waiting").hidden = Boolean(shown);
  const [heading, text] = byId("waiting").children;
  [heading.textContent, text.textContent] = whyWaiting();
}

function whyWaiting() {
  if (hand.concept === "") return ["Choose a concept", "Type one above, or pick one under Concepts."];
  if (hand.problem === null) return ["Finding questions…", ""];
  if (hand.problem) return ["No questions for now", `${hand.problem} Trying again.`];
  const about = hand.concept ? ` for ${nameOf(hand.concept)}` : "";
  return [`Nothing to review${about}`, "Questions are about sampled uploads and references. All are answered, or are out with other reviewers."];
}

/** Note how many answers a screen has, once the reviewer has left it or come back. */
function count(screen, answers) {
  answered += answers - (screen.count ?? 0);
  screen.count = answers;
}

function next() {
  if (!shown) return;
  if (!screens[at].isDone) hand.pass(screens[at].questions);
  count(screens[at], screens[at].count ?? 0);
  screens[at].isDone = true;
  show(at + 1);
}

function answer(yes) {
  if (!shown) return;
  if (shown.element.querySelector('[data-image="loading"]')) return toast("Not answered: an image is still loading.");
  const hidden = isGrid() && shown.hiddenTile;
  if (hidden && !screens[at].wasScrolled) {
    screens[at].wasScrolled = true;
    shown.tiles.at(-1).scrollIntoView({ block: "center" });
    return toast("Not answered: some photos were out of sight.");
  }
  const given = isGrid() ? shown.verdicts : [[shown.inspection, shown.question, yes]];
  verdicts.judge(given, placeOf(screens[at]));
  count(screens[at], given.filter(([, , said]) => said !== null).length);
  screens[at].isDone = true;
  hand.pass(screens[at].questions.filter(({ mark }) => mark === "unsure"));
  show(at + 1);
}

/** Show where a step was made. After a reload its photos are fetched again. */
async function returnTo({ concept, questions }) {
  const text = (list) => JSON.stringify(list.map(({ id, concept: asked }) => [id, asked]));
  let screen = screens.findLast((one) => one.concept === concept && text(placeOf(one).questions) === text(questions));
  if (!screen) {
    const fetching = questions.map(async ({ id, ...question }) => {
      const inspection = await ask("page/inspect", { id, also: [question.concept] }).catch(() => null);
      return inspection ? [{ ...question, inspection }] : [];
    });
    screen = { concept, questions: (await Promise.all(fetching)).flat() };
    if (!screen.questions.length) return;
    screens.splice(at, 0, screen);
    strayKeyAt = performance.now();
  }
  count(screen, 0);
  screen.isDone = false;
  show(screens.indexOf(screen));
}

function undo() {
  const step = verdicts.undo();
  if (!step) return;
  const [{ card, statements }] = step.undoings;
  const photos = step.undoings.length > 1 ? counted(step.undoings.length, "photo") : card.title || card.id;
  toast(`Taking back ${nameOf(statements[0].concept)} on ${photos}.`);
  draw();
  if (step.place.questions) returnTo(step.place);
}

/** Take photos out of the hand and the screens. The next photo is not sprung on a reviewer. */
function remove(ids, why, isAffected = () => true) {
  hand.drop(ids);
  const current = screens[at];
  for (const screen of screens.filter(isAffected)) {
    for (const question of screen.questions.filter((one) => ids.includes(idOf(one)))) question.isGone = true;
    if (!screen.questions.every(({ isGone }) => isGone)) continue;
    if (screens.indexOf(screen) < at) at -= 1;
    screens.splice(screens.indexOf(screen), 1);
  }
  if (!current || screens.includes(current)) return draw();
  toast(why);
  strayKeyAt = performance.now();
  show(at);
}

export const showing = () => [
  ...[...screens.flatMap((one) => one.questions), ...hand.waiting].map(idOf),
  ...verdicts.judgedIds(),
];

export function enter(concept) {
  isOpen = true;
  document.activeElement.blur();
  if (concept === hand.concept) return shown ? hand.refill() : show(at);
  hand.turnTo(concept);
  screens.splice(0, screens.length, ...screens.filter((screen) => screen.isDone));
  show(screens.length);
}

export function leave() {
  isOpen = false;
}

export function update(news, isVisible) {
  verdicts.dropWords(news.withdrawn);
  if (news.withdrawn.length) remove(news.withdrawn, "That photo was withdrawn.");
  if (!isVisible || !news.status.ready) return;
  hand.refill();
  if (news.version !== version || inspector()?.inspection.image_error) inspector()?.refresh();
  if (shown) retryMissing(shown.element);
  version = news.version;
}

export function press(event) {
  const ways = { u: undo, "command+z": undo, arrowleft: () => at > 0 && show(at - 1) };
  const isStray = !shown || performance.now() - strayKeyAt < QUIET_MILLISECONDS;
  if (event.target.closest("input") || swallowsTyping(event, !isStray)) return;
  if (isStray && !(event.key.toLowerCase() in ways || event.ctrlKey || event.metaKey)) {
    strayKeyAt = performance.now();
    if (event.key.length === 1) toast("That key was ignored: no photo was ready for it.");
    return;
  }
  if (shown?.press(event)) return;
  const isOnControl = event.target.closest("a, button:not(.pick)");
  const answers = isGrid() ? !isOnControl && { enter: () => answer() } : { y: () => answer(true), n: () => answer(false) };
  runShortcut(event, { ...ways, ...answers, arrowright: next });
}

const clicks = { yes: () => answer(true), no: () => answer(false), submit: () => answer(), next, undo, back: () => show(at - 1) };
for (const [id, click] of Object.entries(clicks)) {
  byId(id).onmousedown = (event) => event.preventDefault();
  byId(id).onclick = () => (id === "undo" || performance.now() - strayKeyAt > QUIET_MILLISECONDS) && click();
}
byId("choosing").onsubmit = async (event) => {
  event.preventDefault();
  const typed = byId("grid-concept").value.trim();
  try {
    location.hash = `review/${encodeURIComponent(knownConcept(typed) ?? (await findConcept(typed)))}`;
    byId("grid-concept").value = "";
  } catch (error) {
    toast(error.message);
  }
};
for (const field of [byId("reviewer"), byId("grid-concept")]) {
  field.addEventListener("keydown", ({ key }) => (key === "Escape" || (key === "Enter" && !field.form)) && field.blur());
}
byId("reviewer").value = verdicts.reviewer();
byId("reviewer").onchange = ({ target }) => {
  target.value = verdicts.reviewer(target.value);
  draw();
};
followOutbox(inspector);
outbox.news.addEventListener("change", draw);
