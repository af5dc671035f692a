// One photo of the stream, where concepts are confirmed, rejected and added.

import { conceptRow, conceptsOf, stageList } from "./answers.js";
import { picture, tagList } from "./cards.js";
import { html, isShortcut, percent, toast } from "./dom.js";
import { ask } from "./server.js";

const KEYS = [
  [["↑", "↓"], "choose"],
  [["Y"], "confirm"],
  [["N"], "reject"],
  [["A"], "add"],
];

export class Inspector {
  id = null;
  #inspection = null;
  #rows = [];
  #cursor = null;
  #pending = new Map();
  #sending = Promise.resolve();

  /** `onDone` is for a queue: it adds the button and the key that move on. */
  constructor(element, { onChange, onGone, onDone }) {
    Object.assign(this, { element, onChange, onGone, onDone });
  }

  close() {
    this.id = this.#inspection = null;
    this.element.replaceChildren();
  }

  async open(id) {
    this.id = id;
    this.#inspection = null;
    const inspection = await ask("page/inspect", { id }).catch((error) => this.#failed(id, error));
    if (this.id !== id) return;
    if (!inspection) return this.close();
    this.#inspection = inspection;
    this.#pending = new Map();
    this.#rows = conceptsOf(inspection);
    const doubt = ({ score }) => Math.abs(score - 0.5);
    this.#cursor = this.#rows.toSorted((one, other) => doubt(one) - doubt(other))[0]?.id;
    this.#build();
    this.#draw();
  }

  press(event) {
    if (!this.#inspection || !isShortcut(event)) return;
    const actions = {
      arrowdown: () => this.#move(1),
      arrowup: () => this.#move(-1),
      j: () => this.#move(1),
      k: () => this.#move(-1),
      y: () => this.#judge(this.#cursor, true),
      n: () => this.#judge(this.#cursor, false),
      a: () => this.element.querySelector("input").focus(),
      arrowright: this.onDone,
    };
    const key = event.key.toLowerCase();
    if (!actions[key]) return;
    event.preventDefault();
    // A key that is held down may move the choice, but must not teach.
    if (!event.repeat || key === "arrowdown" || key === "arrowup") actions[key]();
  }

  #failed(id, error) {
    if (error.code === "gone") this.onGone(id);
    else if (this.id === id && this.#inspection) this.#say(`Not learned. ${error.message}`, true);
    else toast(error.message);
  }

  #say(message, isWarning = false) {
    const line = this.element.querySelector(".learned");
    line.textContent = message;
    line.classList.toggle("warning", isWarning);
  }

  #move(step) {
    const at = this.#rows.findIndex(({ id }) => id === this.#cursor);
    this.#cursor = this.#rows.at((at + step) % this.#rows.length)?.id;
    this.#draw();
    this.element.querySelector(".concept[aria-current]")?.scrollIntoView({ block: "nearest" });
  }

  #judge(concept, isShown) {
    if (!concept || !this.#inspection) return;
    const { id } = this;
    const pending = this.#pending.set(concept, isShown);
    if (this.#rows.some((row) => row.id === concept)) this.#cursor = concept;
    this.#draw();
    const verdict = { id, [isShown ? "confirmed" : "rejected"]: [concept] };
    // One at a time, so that the last click is the one that holds.
    this.#sending = this.#sending.then(async () => {
      const inspection = await ask("page/verdict", verdict).catch((error) => this.#failed(id, error));
      if (pending.get(concept) === isShown) pending.delete(concept);
      if (inspection) this.onChange(inspection);
      if (this.id !== id || !this.#inspection) return;
      if (inspection) this.#update(inspection, concept);
      this.#draw();
    });
  }

  /** Rows keep their places, or the next click would land on another concept. */
  #update(inspection, judged) {
    const fresh = new Map(conceptsOf(inspection).map((row) => [row.id, row]));
    const changes = [];
    const kept = this.#rows.flatMap((old) => {
      const row = fresh.get(old.id);
      fresh.delete(old.id);
      if (row && old.score !== null && percent(row.score) !== percent(old.score)) {
        changes.push(`${row.id} ${percent(old.score)} → ${percent(row.score)}`);
      }
      return row ?? { ...old, standing: "runner-up", source: "", score: null };
    });
    const added = [...fresh.values()].filter((row) => row.standing === "given");
    changes.push(...added.map((row) => `${row.id} added`));
    this.#rows = [...kept, ...added];
    if (added.some((row) => row.id === judged)) this.#cursor = judged;
    this.#inspection = inspection;
    const { photo, has_image, gist } = inspection;
    const frame = this.element.querySelector(".picture");
    if (!has_image) frame.replaceWith(picture({ id: photo.id, gist }, "large"));
    this.#say(`Learned. ${changes.slice(0, 4).join(", ")}`);
  }

  #build() {
    const { photo, has_image, gist, image_error } = this.#inspection;
    const keys = [...KEYS, ...(this.onDone ? [[["→"], "next"]] : [])].map(([caps, meaning]) =>
      html("span", {}, caps.map((cap) => html("kbd", {}, cap)), meaning),
    );
    const about = html(
      "div",
      { class: "about" },
      picture({ id: photo.id, has_image, gist }, "large"),
      html("h2", {}, photo.title || photo.id),
      photo.title && html("p", { class: "quiet" }, photo.id),
      photo.description && html("p", { class: "description" }, photo.description),
      tagList(photo.tags ?? []),
      image_error && html("p", { class: "warning" }, `Annotated from its words: ${image_error}.`),
    );
    const judging = html(
      "div",
      { class: "judging" },
      html("h3", { class: "label" }, "Does it show this?"),
      html("ul", { class: "concepts" }),
      this.#actions(),
      html("p", { class: "learned", role: "status" }),
      html("details", {}, html("summary", {}, "What each stage did"), html("ol")),
      html("p", { class: "keys" }, keys),
    );
    this.element.replaceChildren(html("div", { class: "inspector" }, about, judging));
  }

  #actions() {
    const field = html("input", {
      list: "concepts",
      placeholder: "A missing concept",
      "aria-label": "Add a missing concept",
      autocomplete: "off",
      autocapitalize: "off",
    });
    const onsubmit = (event) => {
      event.preventDefault();
      this.#judge(field.value.trim(), true);
      field.value = "";
      field.blur();
    };
    const next = html("button", { type: "button", class: "primary", onclick: this.onDone }, "Next");
    return html("form", { class: "actions", onsubmit }, field, html("button", {}, "Add"), this.onDone && next);
  }

  #draw() {
    const { explanation } = this.#inspection;
    const focused = document.activeElement.closest(".verdicts button")?.ariaLabel;
    const rows = this.#rows.map((concept) => {
      const buttons = [true, false].map((isShown) => this.#button(concept, isShown));
      const row = conceptRow(concept, explanation, html("span", { class: "verdicts" }, buttons));
      if (concept.id === this.#cursor) row.ariaCurrent = "true";
      if (this.#pending.has(concept.id)) row.ariaBusy = "true";
      return row;
    });
    const none = html("li", { class: "quiet" }, "No concept was found. Add what it shows.");
    this.element.querySelector(".concepts").replaceChildren(...(rows.length ? rows : [none]));
    this.element.querySelector("details > ol").replaceWith(stageList(explanation));
    const buttons = [...this.element.querySelectorAll(".verdicts button")];
    buttons.find((button) => focused && button.ariaLabel === focused)?.focus();
  }

  #button({ id, source, standing }, isShown) {
    const verdict = this.#pending.get(id) ?? (source === "verdict" ? standing === "given" : null);
    const verb = isShown ? "Confirm" : "Reject";
    return html("button", {
      type: "button",
      class: verb.toLowerCase(),
      title: verb,
      "aria-label": `${verb} ${id}`,
      "aria-pressed": verdict === isShown,
      onclick: () => this.#judge(id, isShown),
    });
  }
}
