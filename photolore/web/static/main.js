// The views, and the pulse that keeps them current.

import { byId, counted, html } from "./dom.js";
import * as drift from "./drift.js";
import * as health from "./health.js";
import * as live from "./live.js";
import * as review from "./review.js";
import { ask } from "./server.js";
import "./trial.js";

const VIEWS = ["live", "review", "try", "health"];
const PULSE_MILLISECONDS = 1000;

const view = () => VIEWS.find((name) => location.hash === `#${name}`) ?? VIEWS[0];
let position = { run: "", after: 0 };
let modelOfConcepts = null;
let wake = () => {};

function showView() {
  for (const name of VIEWS) byId(`view-${name}`).hidden = name !== view();
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${view()}` ? "page" : null;
  }
  byId("opened").close();
  wake();
}

function showState(state, text) {
  byId("state").dataset.state = state;
  byId("state").textContent = byId("state").title = text;
}

/** The vocabulary may change at any time, and the model's name then changes with it. */
async function offerConcepts(model) {
  if (model === modelOfConcepts) return;
  modelOfConcepts = model;
  const { concepts } = await ask("vocabulary");
  const list = byId("concepts");
  if (concepts.join() === [...list.options].map((option) => option.value).join()) return;
  list.replaceChildren(...concepts.map((value) => html("option", { value })));
}

async function pulse() {
  const showing = [...live.showing(), ...review.showing()];
  const news = await ask("page/pulse", { ...position, showing, span: health.span() });
  const { run, arrived, status } = news;
  position = { run, after: arrived.at(-1)?.number ?? (run === position.run ? position.after : 0) };
  live.update(news);
  review.update(news, view() === "review");
  health.update(news);
  drift.update(news.drift);
  if (status.problem) return showState("lost", status.problem);
  if (!status.ready) return showState("waiting", "Catching up");
  showState("ready", `${status.model.split(":")[0]} · ${counted(status.photos, "photo")} learned`);
  await offerConcepts(status.model);
}

addEventListener("hashchange", showView);
addEventListener("keydown", (event) => ({ live, review })[view()]?.press(event));
document.addEventListener("visibilitychange", () => wake());
byId("span").addEventListener("change", () => wake());
showView();

for (;;) {
  if (!document.hidden) await pulse().catch((error) => showState("lost", error.message));
  await new Promise((done) => {
    wake = done;
    setTimeout(done, PULSE_MILLISECONDS);
  });
}
