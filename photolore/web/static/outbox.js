// Verdicts on their way. Each stays in the browser's storage until the service has stored it, and
// its photo's id until the correction is published. Any open tab sends them.

import { randomName } from "./dom.js";
import { ask, oneAtATime } from "./server.js";

const VERDICT = "verdict:";
const UNPUBLISHED = "unpublished:";
const PER_REQUEST = 50;
const PATIENCE_SECONDS = 15;
const RETRY_MILLISECONDS = 1500;

/** Tells of each `change`, of the ids of photos that were `settled`, and of what was `discarded`. */
export const news = new EventTarget();
/** Why the last try to store, and to publish, failed. */
export const problems = { storing: "", publishing: "" };

const keysOf = (kind) => Object.keys(localStorage).filter((key) => key.startsWith(kind));
const tell = (kind, detail) => news.dispatchEvent(new CustomEvent(kind, { detail }));
const store = (entry) => localStorage.setItem(VERDICT + entry.judgement.key, JSON.stringify(entry));

/** Oldest first. An entry with a `fate` waits for the reviewer, and is not sent. */
export const entries = () =>
  keysOf(VERDICT)
    .map((key) => JSON.parse(localStorage.getItem(key)))
    .filter(Boolean)
    .sort((one, other) => one.at - other.at);

export const unpublished = () => keysOf(UNPUBLISHED).length;

/** `card` is what is shown of the photo if the verdict is held up. Returns the entry's key. */
export function add(judgement, card) {
  const key = randomName();
  const at = Math.max(Date.now(), (entries().at(-1)?.at ?? 0) + 1);
  store({ judgement: { ...judgement, key }, card, at });
  tell("change");
  queueMicrotask(send);
  return key;
}

export function discard({ judgement }) {
  localStorage.removeItem(VERDICT + judgement.key);
  tell("discarded", judgement);
  tell("settled", [judgement.id]);
  tell("change");
  send();
}

export function overrule(entry) {
  store({ ...entry, fate: null, judgement: { ...entry.judgement, overrules: true } });
  tell("change");
  send();
}

/** Each photo's oldest entry, so that its verdicts arrive in order. */
function due() {
  const oldest = new Map();
  for (const entry of entries()) {
    if (!oldest.has(entry.judgement.id)) oldest.set(entry.judgement.id, entry);
  }
  return [...oldest.values()].filter((entry) => !entry.fate).slice(0, PER_REQUEST);
}

const send = oneAtATime(async () => {
  for (let sent = due(); sent.length; sent = due()) {
    try {
      const answer = await ask("page/verdicts", sent.map((entry) => entry.judgement), PATIENCE_SECONDS);
      for (const id of answer.unpublished) localStorage.setItem(UNPUBLISHED + randomName(), id);
      for (const entry of sent) settle(entry, answer.fates[entry.judgement.key]);
      problems.storing = "";
      tell("settled", sent.map((entry) => entry.judgement.id));
    } catch (error) {
      problems.storing = error.message;
      return;
    } finally {
      tell("change");
    }
  }
});

function settle(entry, fate) {
  const { key } = entry.judgement;
  if (fate.kind === "saved") localStorage.removeItem(VERDICT + key);
  else if (fate.kind !== "withdrawn") store({ ...entry, fate });
  // Nothing but its id is kept of a withdrawn photo.
  else {
    const statements = entry.judgement.statements.map((one) => ({ ...one, event: "" }));
    store({ ...entry, fate, card: { id: entry.card.id }, judgement: { ...entry.judgement, statements } });
  }
}

const publish = oneAtATime(async () => {
  const keys = keysOf(UNPUBLISHED);
  if (!keys.length) return;
  try {
    await ask("reannotate", { ids: keys.map((key) => localStorage.getItem(key)) });
    for (const key of keys) localStorage.removeItem(key);
    problems.publishing = "";
  } catch (error) {
    problems.publishing = error.message;
  }
  tell("change");
});

addEventListener("storage", () => tell("change"));
setInterval(() => [send(), publish()], RETRY_MILLISECONDS);
send();
