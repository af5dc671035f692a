// The questions that are out with this tab, fetched ahead with their images.

import { loadImage } from "./cards.js";
import { randomName } from "./dom.js";
import { GRID_SIZE } from "./grid.js";
import * as outbox from "./outbox.js";
import { ask, oneAtATime } from "./server.js";
import { rebase } from "./verdicts.js";
import { named } from "./vocabulary.js";

const AHEAD = 8;
const PASSED_KEPT = 500;
const RENEWAL_MILLISECONDS = 60_000;
const RETRY_MILLISECONDS = 3000;

// A duplicated tab copies the storage of one that is open, so the name is there only for a reload.
const holder = sessionStorage.getItem("holder") ?? randomName();
sessionStorage.removeItem("holder");
addEventListener("pagehide", () => sessionStorage.setItem("holder", holder));

export const pairOf = ({ inspection, concept }) => [inspection.photo.id, concept];

export class Hand {
  /** The grid's concept, or null for questions about all. */
  concept = null;
  waiting = [];
  /** Why none came at the last try: "" if there were none, and null while more are expected. */
  problem = null;
  #passed = [];
  #askedAt = -Infinity;
  #wasShort = false;

  /** `shown` returns the unanswered questions on the screen. `onDeal` gets those that were lost. */
  constructor(shown, onDeal) {
    Object.assign(this, { shown, onDeal });
  }

  get #wanted() {
    return this.concept === null ? AHEAD : 2 * GRID_SIZE;
  }

  turnTo(concept) {
    Object.assign(this, { concept, waiting: [], problem: null });
    this.#askedAt = -Infinity;
  }

  /** One question, or a grid's. */
  take() {
    return this.waiting.splice(0, this.concept === null ? 1 : GRID_SIZE);
  }

  pass(questions) {
    this.#passed = [...this.#passed, ...questions.map(pairOf)].slice(-PASSED_KEPT);
  }

  drop(ids) {
    this.waiting = this.waiting.filter(({ inspection }) => !ids.includes(inspection.photo.id));
  }

  /** Fetch more if few are left, and now and then tell the service that the rest are still here. */
  refill = oneAtATime(async () => {
    const { concept } = this;
    if (concept === "") return;
    const isLow = this.waiting.length <= this.#wanted / 2;
    const pause = !isLow ? RENEWAL_MILLISECONDS : this.#wasShort ? RETRY_MILLISECONDS : 0;
    if (performance.now() - this.#askedAt < pause) return;
    if (!this.#wasShort) this.problem = null;
    const limit = isLow ? this.#wanted - this.waiting.length : 0;
    const unsent = outbox.entries().map(({ judgement }) => [judgement.id, judgement.statements[0].concept]);
    const keeps = [...[...this.shown(), ...this.waiting].map(pairOf), ...unsent.slice(-PASSED_KEPT)];
    const asking = { holder, limit, concept, keeps, passed: this.#passed };
    const { questions = [], lost = [], message = "" } = await ask("page/questions", asking).catch((error) => error);
    if (questions.length) await named;
    if (concept !== this.concept) return;
    this.#askedAt = performance.now();
    this.problem = message;
    this.#wasShort = questions.length < limit;
    for (const { inspection } of questions) {
      rebase(inspection);
      if (inspection.has_image) loadImage(inspection.photo, concept === null ? "large" : "small");
    }
    this.waiting.push(...questions);
    this.onDeal(lost.map(([id]) => id));
  });
}
