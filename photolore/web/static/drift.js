// How often each concept is given, and the sharp moves of the last day.

import { byId, counted, html, replaceIfChanged } from "./dom.js";
import { nameOf } from "./vocabulary.js";

const ALARM_SECONDS = 3600;
const CONCEPTS_NAMED = 3;

const share = (rate) => `${(rate * 100).toFixed(1)}%`;

function cause({ labels, batches }) {
  if (!labels) return "No label came: something was forgotten, or settings or unlabeled photos changed.";
  const named = Object.entries(batches).map(([name, count]) => `${name} (${count.toLocaleString("en")})`);
  const among = named.length ? `. Batches: ${named.join(", ")}` : ", in no named batch";
  return `${counted(labels, "label")} learned meanwhile${among}.`;
}

function move(moved) {
  const { concept, before, after, at } = moved;
  return html(
    "li",
    {},
    html("strong", {}, nameOf(concept)),
    ` ${share(before)} → ${share(after)}`,
    html("small", {}, `${new Date(at * 1000).toLocaleString()}. ${cause(moved)}`),
  );
}

function rate([concept, value], hasMoved) {
  return html(
    "li",
    { class: hasMoved ? "warning" : null, "--share": value },
    html("span", {}, nameOf(concept)),
    html("span", {}, share(value)),
  );
}

function showAlarm(moves) {
  const recent = [...new Set(moves.filter(({ at }) => Date.now() / 1000 - at < ALARM_SECONDS).map((one) => nameOf(one.concept)))];
  const more = recent.length > CONCEPTS_NAMED ? ` and ${recent.length - CONCEPTS_NAMED} more` : "";
  byId("alarm").hidden = !recent.length;
  byId("alarm").textContent = `Moved sharply in the last hour: ${recent.slice(0, CONCEPTS_NAMED).join(", ")}${more}`;
}

export function update({ photos, rates, moves }) {
  const moved = new Set(moves.map(({ concept }) => concept));
  showAlarm(moves);
  replaceIfChanged(byId("moves"), moves.length ? moves.map(move) : [html("li", { class: "quiet" }, "None.")]);
  byId("compared").textContent = photos
    ? `Of ${counted(photos, "unlabeled photo")}, the share that gets each concept.`
    : "Models are compared once there are sampled uploads or references.";
  replaceIfChanged(byId("rates"), Object.entries(rates).map((pair) => rate(pair, moved.has(pair[0]))));
}
