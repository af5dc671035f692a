// The reviewer's verdicts, as steps that can be undone. They last as long as the tab.

import { randomName } from "./dom.js";
import * as outbox from "./outbox.js";

const STEPS_KEPT = 100;

/** Each has a batch, the `place` where it was made, and for each photo what takes it back. */
const steps = JSON.parse(sessionStorage.getItem("steps")) ?? [];
/** By photo id: the statements that make up its verdicts, oldest first. */
const histories = new Map();

const keepSteps = () => sessionStorage.setItem("steps", JSON.stringify(steps.slice(-STEPS_KEPT)));

const lastOn = (history, concept) => history.findLast((one) => one.concept === concept);

function verdictIn(history, concept) {
  const last = lastOn(history, concept);
  return last && !last.is_overruled ? last.shown : null;
}

/** A later verdict beats an earlier one that it contradicts, so all that followed is said again too. */
function restoring(history, concept) {
  const clearedAt = history.findLastIndex((one) => one.concept === concept && one.shown === null);
  const first = history.findIndex((one, at) => one.concept === concept && at > clearedAt);
  return [{ concept, shown: null, event: "" }, ...(first < 0 ? [] : history.slice(first))];
}

export function reviewer(name) {
  if (name?.trim()) localStorage.setItem("reviewer", name.trim());
  if (!localStorage.getItem("reviewer")) localStorage.setItem("reviewer", `guest-${randomName().slice(-4)}`);
  return localStorage.getItem("reviewer");
}

/** Swedish writes the local date as 2027-01-31. */
export const batchName = () => `review-${reviewer()}-${new Date().toLocaleDateString("sv")}`;

const unsent = (id) => outbox.entries().filter(({ judgement }) => judgement.id === id);

function historyOf({ photo, statements }) {
  if (!histories.has(photo.id)) {
    histories.set(photo.id, [...statements, ...unsent(photo.id).flatMap(({ judgement }) => judgement.statements)]);
  }
  return histories.get(photo.id);
}

/** Call it with an inspection that was asked for after the photo's last verdict was stored. */
export function rebase(inspection) {
  if (unsent(inspection.photo.id).length) return;
  histories.delete(inspection.photo.id);
  historyOf(inspection);
}

/** The verdict as the reviewer last left it, and whether it is still `saving` or has `failed`. */
export function verdictOn(inspection, concept) {
  const history = historyOf(inspection);
  const entry = unsent(inspection.photo.id).findLast(({ judgement }) => judgement.statements[0].concept === concept);
  const progress = entry && (entry.fate || outbox.problems.storing ? "failed" : "saving");
  return { shown: verdictIn(history, concept), progress };
}

function send(change, batch) {
  const { id, statements, before, is_upload, card } = change;
  histories.set(id, [...(histories.get(id) ?? []), ...statements]);
  return outbox.add({ id, batch, statements, before, is_upload }, card);
}

/** One step, of [inspection, concept, shown] for each photo. `shown` null clears the verdict. */
export function judge(verdicts, place) {
  const batch = batchName();
  const undoings = verdicts.flatMap(([inspection, concept, shown]) => {
    const { photo, event, has_image, is_upload } = inspection;
    const history = historyOf(inspection);
    if (verdictIn(history, concept) === shown) return [];
    const before = lastOn(history, concept)?.shown ?? null;
    const statements = restoring(history, concept);
    const card = { id: photo.id, title: photo.title || photo.tags?.slice(0, 5).join(", "), image: photo.image, has_image };
    const about = { id: photo.id, is_upload, card };
    const key = send({ ...about, before, statements: [{ concept, shown, event }] }, batch);
    return { ...about, key, before: shown, statements };
  });
  if (undoings.length) steps.push({ batch, place, undoings });
  keepSteps();
}

// What was never stored is no part of a photo's verdicts.
outbox.news.addEventListener("discarded", ({ detail: { id, statements } }) => {
  const text = JSON.stringify(statements[0]);
  const at = histories.get(id)?.findLastIndex((one) => JSON.stringify(one) === text) ?? -1;
  if (at >= 0) histories.get(id).splice(at, statements.length);
  for (const step of steps) step.undoings = step.undoings.filter((one) => one.id !== id);
  steps.splice(0, steps.length, ...steps.filter((step) => step.undoings.length));
  keepSteps();
});

export const judgedIds = () => steps.slice(-STEPS_KEPT).flatMap((step) => step.undoings.map(({ id }) => id));

export const lastStep = () => steps.at(-1);

/** Take back the last step, and return it. */
export function undo() {
  const step = steps.pop();
  keepSteps();
  for (const undoing of step?.undoings ?? []) {
    const refused = unsent(undoing.id).find(({ judgement, fate }) => fate && judgement.key === undoing.key);
    if (refused) outbox.discard(refused);
    else send(undoing, step.batch);
  }
  return step;
}

/** No word of a withdrawn photo stays in the tab. Its verdicts can still be cleared. */
export function dropWords(ids) {
  for (const undoing of steps.flatMap((step) => step.undoings).filter(({ id }) => ids.includes(id))) {
    Object.assign(undoing, { card: { id: undoing.id }, statements: undoing.statements.slice(0, 1) });
  }
  for (const id of ids) histories.delete(id);
  if (ids.length) keepSteps();
}
