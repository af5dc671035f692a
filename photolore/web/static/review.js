// The queue of the photos that the model is least sure about.

import { card, cardOf, discard, showGist } from "./cards.js";
import { byId, toast } from "./dom.js";
import { Inspector } from "./inspector.js";
import { showAnswer } from "./live.js";
import { ask, request } from "./server.js";

const UP_NEXT = 6;
const REFRESH_MILLISECONDS = 5000;

const list = byId("queue");
const inspector = new Inspector(byId("reviewing"), { onChange: showAnswer, onGone: remove, onDone: next });
// An answer that was already on its way must not bring these back.
const passed = new Set();
let queue = [];
let refreshedAt = -Infinity;
let isBusy = false;

function draw() {
  const upNext = queue.filter(({ id }) => id !== inspector.id).slice(0, UP_NEXT);
  const cards = upNext.map((photo) => cardOf(list, photo.id) ?? card(photo, open));
  cards.forEach((item, at) => showGist(item, upNext[at]));
  [...list.children].filter((item) => !cards.includes(item)).forEach(discard);
  if (cards.some((item, at) => item !== list.children[at])) list.append(...cards);
  byId("next-heading").hidden = !cards.length;
  byId("queue-empty").hidden = inspector.id !== null;
}

async function open(id) {
  const opening = inspector.open(id);
  draw();
  await opening;
  scrollTo({ top: 0 });
}

async function refresh() {
  if (isBusy) return;
  isBusy = true;
  refreshedAt = performance.now();
  try {
    const fresh = await ask("page/queue");
    queue = fresh.filter(({ id }) => !passed.has(id));
    if (inspector.id === null && queue.length) await open(queue[0].id);
    draw();
  } catch (error) {
    toast(error.message);
  } finally {
    isBusy = false;
  }
}

async function next() {
  const { id } = inspector;
  if (id === null) return;
  passed.add(id);
  queue = queue.filter((photo) => photo.id !== id);
  const marking = request("page/reviewed", { id }).catch((error) => error.code === "gone" || toast(error.message));
  if (queue.length) open(queue[0].id);
  else inspector.close();
  await marking;
  refresh();
}

function remove(id) {
  queue = queue.filter((photo) => photo.id !== id);
  if (inspector.id === id) {
    inspector.close();
    toast("That photo was withdrawn, or has left the page.");
  }
  draw();
}

export const showing = () => [...new Set([inspector.id ?? [], queue.map(({ id }) => id)].flat())];

export function update({ gone, queued, status }, isVisible) {
  gone.forEach(remove);
  byId("queued").textContent = queued;
  byId("queued").hidden = !queued;
  const isDue = inspector.id === null || performance.now() - refreshedAt > REFRESH_MILLISECONDS;
  if (isVisible && isDue && status.ready) refresh();
}

export const press = (event) => inspector.press(event);
