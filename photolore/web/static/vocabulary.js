// The concepts that may be given, and what they are called.

import { byId, html } from "./dom.js";
import { ask } from "./server.js";

let model = null;
let names = new Map();
let announce;

/** Resolves once concepts have their names. */
export const named = new Promise((done) => (announce = done));

export const nameOf = (concept) => names.get(concept) ?? concept.replaceAll("_", " ");

/** The vocabulary and the denials may change at any time, and the model's name changes with them. */
export async function update(status) {
  if (status.model === model) return;
  const { concepts, names: given } = await ask("vocabulary");
  model = status.model;
  const allowed = concepts.filter((id) => !status.settings.deny.includes(id));
  names = new Map(allowed.map((id) => [id, given?.[id] ?? id.replaceAll("_", " ")]));
  announce();
  const list = byId("concepts");
  if ([...names.values()].join() === [...list.options].map((option) => option.value).join()) return;
  list.replaceChildren(...[...names.values()].map((value) => html("option", { value })));
}

/** The concept with this id or name, if the page can tell. */
export function knownConcept(typed) {
  if (names.has(typed)) return typed;
  return [...names].find(([, name]) => name.toLowerCase() === typed.toLowerCase())?.[0];
}

/** Asks the service, whose error says what is nearest, or that the concept is denied. */
export const findConcept = (name) => ask(`page/concept?${new URLSearchParams({ name })}`);
