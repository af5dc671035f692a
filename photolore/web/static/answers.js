// An answer with its reasons.

import { bar } from "./cards.js";
import { html } from "./dom.js";
import { nameOf } from "./vocabulary.js";

const signed = (points) => `${points < 0 ? "−" : "+"}${Math.abs(points)}`;

/** A sum that starts from how common the concept is, and ends at its score. */
export function reasonList({ reasons: [start, ...reasons], percent }) {
  const line = (kind, text, figure) => html("li", { class: kind }, html("span", {}, text), html("span", {}, figure));
  return html(
    "ul",
    { class: "reasons" },
    start && [
      line("start", start.text, `${start.points}%`),
      ...reasons.map(({ text, points }) => line(points < 0 ? "against" : "for", text, signed(points))),
      line("sum", "Its score", `${percent}%`),
    ],
  );
}

/** The parts of a concept's row. A row that the service has yet to describe has only an id. */
export function conceptParts({ id, percent, standing = "" }) {
  return [
    html("span", { class: "name" }, html("strong", {}, nameOf(id)), html("small", {}, standing)),
    bar((percent ?? 0) / 100),
    html("span", { class: "figure" }, percent === undefined ? "" : `${percent}%`),
  ];
}

export function stageList(stages) {
  const items = stages.map(({ name, notes }) =>
    html(
      "li",
      {},
      html("strong", {}, name),
      html("ul", {}, (notes.length ? notes : ["nothing to do"]).map((note) => html("li", {}, note))),
    ),
  );
  return html("ol", { class: "stages" }, items);
}
