// The stream of photos.

import { card, cardOf, discard, showGist } from "./cards.js";
import { byId, isShortcut, toast } from "./dom.js";
import { Inspector } from "./inspector.js";

const LENGTH = 48;
// Cards hold still for this long after the pointer moves, so that a click finds its photo.
const STILL_MILLISECONDS = 2500;

const feed = byId("feed");
const dialog = byId("opened");
const inspector = new Inspector(byId("opened-photo"), { onChange: showAnswer, onGone: remove });
let waiting = [];
let isPaused = false;
let touchedAt = -Infinity;

export function showAnswer({ photo: { id }, has_image, gist }) {
  const item = cardOf(feed, id);
  if (item) showGist(item, { id, has_image, gist });
}

function open(id) {
  inspector.close();
  dialog.showModal();
  dialog.focus();
  inspector.open(id);
}

function removeCard(id) {
  waiting = waiting.filter((photo) => photo.id !== id);
  const item = cardOf(feed, id);
  if (item) discard(item);
}

function remove(id) {
  removeCard(id);
  if (inspector.id !== id) return;
  dialog.close();
  toast("That photo was withdrawn, or has left the page.");
}

function togglePause() {
  isPaused = !isPaused;
  byId("pause").textContent = isPaused ? "Resume" : "Pause";
}

export const showing = () => [
  ...[...feed.children].map((item) => item.dataset.id),
  ...waiting.map((photo) => photo.id),
];

export function update({ arrived, gone }) {
  gone.forEach(remove);
  waiting = [...waiting, ...arrived].slice(-LENGTH);
  const isInUse = dialog.open || performance.now() - touchedAt < STILL_MILLISECONDS;
  if (!isPaused && !isInUse) {
    for (const photo of waiting.splice(0)) {
      removeCard(photo.id);
      feed.prepend(card(photo, open));
    }
    [...feed.children].slice(LENGTH).forEach(discard);
  }
  byId("feed-empty").hidden = feed.children.length > 0;
}

export function press(event) {
  if (dialog.open) inspector.press(event);
  else if (isShortcut(event) && event.key.toLowerCase() === "p") togglePause();
}

byId("pause").onclick = togglePause;
for (const kind of ["pointermove", "pointerdown", "focusin"]) {
  feed.addEventListener(kind, () => (touchedAt = performance.now()));
}
dialog.addEventListener("close", () => dialog.open || inspector.close());
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
byId("first-command").textContent =
  `curl ${new URL("upload", location.href)} -d '{"id": "p1", "tags": ["beach", "sunset"]}'`;
