// The stream of photos.

import { card, cardOf, discard, retryMissing, showGist } from "./cards.js";
import { byId, runShortcut, sentence } from "./dom.js";
import { ask, oneAtATime } from "./server.js";
import * as sheet from "./sheet.js";

const LENGTH = 48;
// Cards hold still for this long after the pointer moves, so that a click finds its photo.
const STILL_MILLISECONDS = 2500;
const RETRY_MILLISECONDS = 5000;

const feed = byId("feed");
let waiting = [];
let isPaused = false;
let touchedAt = -Infinity;
let refreshed = { version: null, at: -Infinity };

const shownIds = () => [...feed.children].map((item) => item.dataset.id);

function remove(id) {
  waiting = waiting.filter((photo) => photo.id !== id);
  const item = cardOf(feed, id);
  if (item) discard(item);
}

function togglePause() {
  isPaused = !isPaused;
  byId("pause").textContent = isPaused ? "Resume" : "Pause";
}

/** Answers change with every label, whoever gave it, and images come back. */
const refresh = oneAtATime(async () => {
  for (const photo of await ask("page/cards", shownIds()).catch(() => [])) {
    const item = cardOf(feed, photo.id);
    if (item) showGist(item, photo);
  }
  retryMissing(feed);
});

export const showing = () => [...shownIds(), ...waiting.map((photo) => photo.id), ...sheet.showing()];

export function update(news, isVisible) {
  const { arrived, withdrawn, version, has_unanswered } = news;
  withdrawn.forEach(remove);
  sheet.update(news);
  waiting = [...waiting, ...arrived].slice(-LENGTH);
  const isInUse = sheet.isOpen() || performance.now() - touchedAt < STILL_MILLISECONDS;
  if (!isPaused && !isInUse) {
    for (const photo of waiting.splice(0)) {
      remove(photo.id);
      feed.prepend(card(photo, sheet.open));
    }
    [...feed.children].slice(LENGTH).forEach(discard);
  }
  byId("feed-empty").hidden = feed.children.length > 0;
  byId("note").textContent = [news.note, news.status.images_unused].filter(Boolean).map(sentence).join(" ");
  const isDue = has_unanswered || version !== refreshed.version || performance.now() - refreshed.at > RETRY_MILLISECONDS;
  if (!isVisible || !version || !isDue) return;
  refreshed = { version, at: performance.now() };
  refresh();
}

export const press = (event) => (sheet.isOpen() ? sheet.press(event) : runShortcut(event, { p: togglePause }));

byId("pause").onclick = togglePause;
for (const kind of ["pointermove", "pointerdown", "focusin"]) {
  feed.addEventListener(kind, () => (touchedAt = performance.now()));
}
byId("first-command").textContent =
  `curl ${new URL("upload", location.href)} -d '{"id": "p1", "tags": ["beach", "sunset"]}'`;
