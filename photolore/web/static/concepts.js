// Each concept: how often it is given, its labels, its estimated precision and its latest photos.

import { bar, discard, picture } from "./cards.js";
import { byId, counted, html, percent, svg } from "./dom.js";
import { ask, oneAtATime } from "./server.js";
import * as sheet from "./sheet.js";
import { nameOf } from "./vocabulary.js";

const ROWS_SHOWN = 100;
const REFRESH_MILLISECONDS = 10_000;
const ORDERS = {
  rate: (one, other) => other.rate - one.rate,
  precision: (one, other) => (one.precision ?? 2) - (other.precision ?? 2),
  labels: (one, other) => one.shown + one.absent - other.shown - other.absent,
  name: (one, other) => nameOf(one.id).localeCompare(nameOf(other.id)),
};

const list = byId("concept-list");
let survey = null;
let refreshedAt = -Infinity;

const figure = (kind, value, caption, ...more) =>
  html("div", { class: kind }, html("strong", {}, value), more, html("small", {}, caption));

function trend(concept) {
  const values = [...survey.trends[concept.id], concept.precision];
  if (concept.precision === null || values.length < 2) return figure("trend", "–", "no trend yet");
  const change = Math.round(100 * (values.at(-1) - values[0]));
  const [low, high] = [Math.min(...values) - 0.02, Math.max(...values) + 0.02];
  const points = values.map((value, at) => `${(100 * at) / (values.length - 1)},${(20 * (high - value)) / (high - low)}`);
  const line = svg("svg", { viewBox: "0 0 100 20", preserveAspectRatio: "none", "aria-hidden": "true" }, svg("polyline", { points: points.join(" ") }));
  const since = new Date(survey.since * 1000).toLocaleTimeString([], { timeStyle: "short" });
  return figure(`trend ${change < 0 ? "falling" : ""}`, change ? `${change < 0 ? "▼" : "▲"} ${Math.abs(change)}` : "steady", `since ${since}`, line);
}

function thumbnail(card) {
  const words = card.title || card.tags.join(", ") || card.id;
  const attributes = { type: "button", "data-id": card.id, title: words, "aria-label": words, onclick: () => sheet.open(card) };
  return html("button", attributes, picture(card, "small", card.tags[0] ?? card.title));
}

function row(concept, cards) {
  const { id, rate, shown, absent, precision } = concept;
  const about = survey.are_labels_counted ? "" : "about ";
  return html(
    "li",
    { class: "panel", "data-concept": id },
    html("h2", {}, nameOf(id)),
    figure("rate", rate && rate < 0.1 ? `${(100 * rate).toFixed(1)}%` : percent(rate), "of photos get it", bar(rate)),
    figure("labels", about + (shown + absent).toLocaleString("en"), `labels, ${shown.toLocaleString("en")} yes`),
    figure("precision", precision === null ? "–" : percent(precision), survey.is_calibrated ? "estimated precision" : "mean score"),
    trend(concept),
    html("div", { class: "latest" }, cards.map(thumbnail)),
    html("a", { class: "button", href: `#review/${encodeURIComponent(id)}`, "aria-label": `Review ${nameOf(id)}` }, "Review"),
  );
}

/** A row that has not changed is kept, with its images. */
function draw() {
  if (!survey) return;
  const typed = byId("concept-filter").value.trim().toLowerCase();
  const found = survey.concepts.filter(({ id }) => `${id} ${nameOf(id)}`.toLowerCase().includes(typed));
  const cardOf = new Map(survey.cards.map((card) => [card.id, card]));
  const drawn = new Map([...list.children].map((item) => [item.content, item]));
  const rows = found.sort(ORDERS[byId("concept-order").value]).slice(0, ROWS_SHOWN).map((concept) => {
    const cards = concept.latest.flatMap((id) => cardOf.get(id) ?? []);
    const content = JSON.stringify([concept, cards, survey.trends[concept.id], nameOf(concept.id)]);
    return drawn.get(content) ?? Object.assign(row(concept, cards), { content });
  });
  [...list.children].filter((item) => !rows.includes(item)).forEach(discard);
  if (rows.some((item, at) => item !== list.children[at])) list.append(...rows);
  const left = found.length - rows.length;
  byId("concepts-left").textContent = left ? `And ${left} more. Find one by its name.` : found.length ? "" : "No concept has that name.";
  byId("surveyed").textContent = survey.photos
    ? `Measured on the latest ${counted(survey.photos, "photo")} of the sample and the references.`
    : "Rates and precision appear once there are sampled uploads or references.";
}

const refresh = oneAtATime(async () => {
  refreshedAt = performance.now();
  try {
    survey = await ask("page/concepts");
    draw();
  } catch (error) {
    byId("surveyed").textContent = error.message;
  }
});

export const showing = () => [...list.querySelectorAll("[data-id]")].map((item) => item.dataset.id);

export function enter() {
  refreshedAt = -Infinity;
}

export function update({ status, withdrawn }, isVisible) {
  const hasLost = showing().some((id) => withdrawn.includes(id));
  if (isVisible && status.ready && (hasLost || performance.now() - refreshedAt > REFRESH_MILLISECONDS)) refresh();
}

export const press = (event) => sheet.isOpen() && sheet.press(event);

byId("concept-filter").oninput = byId("concept-order").onchange = draw;
