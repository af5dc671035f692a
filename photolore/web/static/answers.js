// An answer with its reasons.

import { bar } from "./cards.js";
import { html, percent } from "./dom.js";

const CUES_SHOWN = 4;

function cues(kind, weighted = []) {
  return weighted.slice(0, CUES_SHOWN).map(([cue, weight]) =>
    html(
      "span",
      { class: `cue ${kind}`, title: `Speaks ${kind} it, with weight ${weight.toFixed(2)}` },
      `${kind === "for" ? "+" : "−"} ${cue}`,
    ),
  );
}

/** The concepts in the order shown, each with its `standing`: given, runner-up or ruled-out. */
export const conceptsOf = ({ given, runners_up, ruled_out }) =>
  Object.entries({ given, "runner-up": runners_up, "ruled-out": ruled_out }).flatMap(
    ([standing, concepts]) => concepts.map((concept) => ({ ...concept, standing })),
  );

function standingInWords({ standing, source }) {
  if (source === "verdict") return standing === "given" ? "confirmed" : "rejected";
  return standing === "given" ? source : "not given";
}

export function conceptRow(concept, explanation, ...controls) {
  const evidence = explanation?.evidence.find((one) => one.concept === concept.id);
  return html(
    "li",
    { class: "concept", "data-concept": concept.id, "data-standing": concept.standing },
    html(
      "span",
      { class: "name" },
      html("strong", {}, concept.id),
      html("small", {}, standingInWords(concept)),
    ),
    bar(concept.score ?? 0),
    html("span", { class: "figure" }, concept.score === null ? "low" : percent(concept.score)),
    html("span", { class: "cues" }, cues("for", evidence?.speaks_for), cues("against", evidence?.speaks_against)),
    controls,
  );
}

export function stageList(explanation) {
  const stages = (explanation?.stages ?? []).map(({ name, notes }) =>
    html(
      "li",
      {},
      html("strong", {}, name),
      html("ul", {}, (notes.length ? notes : ["nothing to do"]).map((note) => html("li", {}, note))),
    ),
  );
  return html("ol", { class: "stages" }, stages);
}
