// The verdicts that are held up, each with its photo. They stay in view until they are stored.

import { picture } from "./cards.js";
import { byId, counted, html } from "./dom.js";
import * as outbox from "./outbox.js";
import { nameOf } from "./vocabulary.js";

const LATE_MILLISECONDS = 4000;
const WORDS = { true: "yes", false: "no", null: "cleared" };

const tray = byId("unsaved");
let drawn = "";

function item(entry) {
  const { card, fate, judgement } = entry;
  const { concept, shown } = judgement.statements.findLast((one) => one.concept === judgement.statements[0].concept);
  const button = (text, act) => html("button", { type: "button", onclick: () => act(entry) }, text);
  return html(
    "li",
    { "data-id": card.id },
    picture(card, "small"),
    html(
      "span",
      {},
      html("strong", {}, `${nameOf(concept)}: ${WORDS[shown]}`),
      html("small", {}, card.title || card.id),
      fate && html("small", { class: "warning" }, fate.reason),
    ),
    fate?.kind === "conflict" && button("Overrule", outbox.overrule),
    fate && button("Drop mine", outbox.discard),
  );
}

function draw() {
  const { storing, publishing } = outbox.problems;
  const late = outbox.entries().filter(({ fate, at }) => fate || storing || Date.now() - at > LATE_MILLISECONDS);
  const unpublished = publishing ? outbox.unpublished() : 0;
  tray.hidden = !late.length && !unpublished;
  const isRetrying = late.some(({ fate }) => !fate);
  tray.querySelector("p").textContent = late.length
    ? `${counted(late.length, "verdict")} not saved${isRetrying ? ` yet. ${storing} Trying again; a reload loses nothing.` : "."}`
    : `${counted(unpublished, "correction")} saved, but not yet published. ${publishing} Trying again.`;
  const state = late.map(({ judgement, fate }) => judgement.key + fate?.kind).join();
  if (state !== drawn) tray.querySelector("ul").replaceChildren(...late.map(item));
  drawn = state;
}

outbox.news.addEventListener("change", draw);
setInterval(draw, 1000);
