// The views, and the pulse that keeps them current.

import * as concepts from "./concepts.js";
import { byId, counted, sentence } from "./dom.js";
import * as drift from "./drift.js";
import * as health from "./health.js";
import * as live from "./live.js";
import * as review from "./review.js";
import { ask } from "./server.js";
import * as trial from "./trial.js";
import "./unsaved.js";
import * as vocabulary from "./vocabulary.js";

const VIEWS = { live, review, concepts, try: trial, health };
const PULSE_MILLISECONDS = 1000;
const PULSE_PATIENCE_SECONDS = 5;
const DOUBLE_TAP = { milliseconds: 300, pixels: 30 };

let view = null;
let position = { run: "", after: 0 };
let tap = { timeStamp: -Infinity };
let wake = () => {};

/** The address is `#view`, or `#view/detail`. */
function showView() {
  const [, name, detail] = location.hash.match(/^#?([^/]*)(?:\/(.*))?$/);
  const next = Object.hasOwn(VIEWS, name) ? name : "live";
  if (next !== view) {
    VIEWS[view]?.leave?.();
    for (const one of Object.keys(VIEWS)) byId(`view-${one}`).hidden = one !== next;
    for (const link of document.querySelectorAll("nav a")) {
      link.ariaCurrent = link.hash === `#${next}` ? "page" : null;
    }
    scrollTo({ top: 0 });
  }
  document.body.dataset.view = view = next;
  VIEWS[view].enter?.(detail === undefined ? null : new URLSearchParams(`=${detail}`).get(""));
  wake();
}

/** The header has room for a few words, so a problem is also told in full below it. */
function showState(state, text, problem = "") {
  byId("state").dataset.state = state;
  byId("state").textContent = text;
  byId("problem").hidden = !problem;
  if (byId("problem").textContent !== problem) byId("problem").textContent = problem;
}

async function pulse() {
  const showing = [...new Set([live, review, ...(view === "concepts" ? [concepts] : [])].flatMap((one) => one.showing()))];
  const asked = { ...position, showing, span: health.span() };
  const news = await ask("page/pulse", asked, PULSE_PATIENCE_SECONDS);
  const { run, after, status } = news;
  position = { run, after };
  if (status.ready) await vocabulary.update(status);
  for (const [name, one] of Object.entries(VIEWS)) one.update(news, name === view);
  drift.update(news.drift);
  if (status.problem) showState("lost", "Held up", sentence(status.problem));
  else if (!status.ready) showState("waiting", "Catching up");
  else showState("ready", `${counted(status.photos, "photo")} learned`);
}

function showSilence(error) {
  showState("lost", "No answer", error.message);
  health.showSilence();
}

// The first click of a double click changes what is under the pointer, so the second is dropped.
function dropSecondClick(event) {
  const isTap = event.pointerType === "touch";
  const isNear = Math.hypot(event.x - tap.x, event.y - tap.y) < DOUBLE_TAP.pixels;
  const isSecond = isTap ? isNear && event.timeStamp - tap.timeStamp < DOUBLE_TAP.milliseconds : event.detail > 1;
  if (isTap) tap = event;
  if (isSecond && event.target.closest("button, dialog") && !event.target.closest("[data-repeats]")) {
    event.stopPropagation();
    event.preventDefault();
  }
}

history.scrollRestoration = "manual";
addEventListener("click", dropSecondClick, true);
addEventListener("hashchange", showView);
addEventListener("keydown", (event) => byId("sign-in").open || VIEWS[view].press?.(event));
document.addEventListener("visibilitychange", () => wake());
byId("span").addEventListener("change", () => wake());
showView();

for (;;) {
  if (!document.hidden) await pulse().catch(showSilence);
  await new Promise((done) => {
    wake = done;
    setTimeout(done, PULSE_MILLISECONDS);
  });
}
