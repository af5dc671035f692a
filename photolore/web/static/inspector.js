// One photo, where concepts are confirmed, rejected and added.

import { conceptParts, reasonList } from "./answers.js";
import { pictureOf, retryMissing, tagList } from "./cards.js";
import { html, isInSight, keyList, runShortcut, toast } from "./dom.js";
import * as outbox from "./outbox.js";
import { ask, oneAtATime } from "./server.js";
import { judge, rebase, verdictOn } from "./verdicts.js";
import { findConcept, knownConcept, nameOf } from "./vocabulary.js";

const KEYS = [
  [["↑", "↓"], "choose a concept"],
  [["Y", "N"], "judge it"],
  [["C"], "clear it"],
  [["A"], "add one"],
  [["Esc"], "leave"],
];
const PROGRESS = { saving: "saving…", failed: "not saved yet" };

/** It is made for one version of one photo, and all its verdicts are about what it shows. */
export class Inspector {
  #rows = new Map();
  #changes = 0;

  /** With a `question`, that concept is asked about above the others. `place` is for undo. */
  constructor(inspection, { place, question, onChange = () => {} }) {
    Object.assign(this, { inspection, place, question, onChange, id: inspection.photo.id });
    this.element = this.#build();
    this.draw();
  }

  /** Fetch its scores again. An answer that a verdict has overtaken is left for the next. */
  refresh = oneAtATime(async () => {
    const { id, inspection: { photo, event } } = this;
    const changes = this.#changes;
    const also = [...this.#rows.keys(), ...(this.question ? [this.question] : [])];
    const fresh = await ask("page/inspect", { id, photo, also }).catch(() => null);
    if (!fresh || changes !== this.#changes) return;
    rebase(fresh);
    this.inspection = { ...fresh, photo, event };
    this.onChange(this.inspection);
    this.draw();
    retryMissing(this.element);
  });

  /** Its verdicts were stored. */
  settled() {
    this.#changes += 1;
    this.refresh();
  }

  /** The row with the focus is the chosen one, and there is no other choice to keep in step. */
  get #chosen() {
    return [...this.#rows.values()].find((row) => row.contains(document.activeElement));
  }

  /** True if the key was for it. */
  press(event) {
    const row = this.#chosen;
    const judging = (shown) => () => {
      if (isInSight(row.firstChild)) this.#judge(row.dataset.concept, shown);
      else row.scrollIntoView({ block: "center" });
    };
    const [down, up] = [() => this.#move(1), () => this.#move(-1)];
    return runShortcut(event, {
      arrowdown: down,
      arrowup: up,
      j: down,
      k: up,
      a: () => this.element.querySelector("input").focus(),
      ...(row && { y: judging(true), n: judging(false), c: judging(null), escape: () => document.activeElement.blur() }),
    });
  }

  #move(step) {
    const rows = [...this.#rows.values()];
    const next = rows[Math.min(rows.indexOf(this.#chosen) + step, rows.length - 1)];
    if (!next) return this.#chosen && document.activeElement.blur();
    next.focus({ preventScroll: true });
    if (!isInSight(next.firstChild)) next.scrollIntoView({ block: "center" });
  }

  #judge(concept, shown) {
    this.#changes += 1;
    if (concept !== this.question) this.#rowOf(concept);
    judge([[this.inspection, concept, shown]], this.place);
    this.draw();
  }

  #build() {
    const { photo } = this.inspection;
    const about = html(
      "div",
      { class: "about" },
      pictureOf(this.inspection, "large"),
      html("h2", {}, photo.title || photo.id),
      photo.title && html("p", { class: "quiet" }, photo.id),
      photo.description && html("p", { class: "description" }, photo.description),
      tagList(photo.tags ?? []),
      html("p", { class: "warning" }),
    );
    const judging = html(
      "div",
      { class: "judging" },
      this.question && html("div", { class: "why" }),
      html("h3", { class: "label" }, this.question ? "Its other concepts" : "Does it show this?"),
      html("p", { class: "listed quiet" }, "It has a full list of labels, which these answers follow."),
      html("ul", { class: "concepts" }),
      this.#adding(),
      keyList(KEYS),
    );
    const asked = this.question && html("h1", { class: "question" }, "Does this show ", html("em", {}, nameOf(this.question)), "?");
    return html("div", { class: "inspector", "data-id": photo.id }, asked, about, judging);
  }

  /** The field keeps the focus until Escape, so that a second try is never taken for keys. */
  #adding() {
    const problem = html("p", { class: "warning", role: "alert" });
    const field = html("input", {
      list: "concepts",
      placeholder: "A missing concept",
      "aria-label": "Add a missing concept",
      autocomplete: "off",
      autocapitalize: "off",
      onkeydown: (event) => {
        if (event.key !== "Escape") return;
        event.preventDefault();
        field.value = "";
        field.blur();
      },
    });
    const onsubmit = async (event) => {
      event.preventDefault();
      const typed = field.value.trim();
      field.value = problem.textContent = "";
      field.focus();
      if (!typed) return;
      try {
        this.#judge(knownConcept(typed) ?? (await findConcept(typed)), true);
      } catch (error) {
        if (problem.isConnected) problem.textContent = error.message;
        else toast(`${this.id}: ${error.message}`);
      }
      if (field.isConnected && !isInSight(field)) field.scrollIntoView({ block: "center" });
    };
    return html("form", { class: "adding", onsubmit }, problem, field, html("button", {}, "Add"));
  }

  /** Rows are made once and keep their places, or the next click would land on another concept. */
  #rowOf(concept) {
    if (this.#rows.has(concept)) return this.#rows.get(concept);
    const button = (verb, shown) =>
      html("button", {
        type: "button",
        class: verb.toLowerCase(),
        title: `${verb}. Press again to clear.`,
        "aria-label": `${verb} ${nameOf(concept)}`,
        onclick: ({ currentTarget }) => this.#judge(concept, currentTarget.ariaPressed === "true" ? null : shown),
      });
    const buttons = html("span", { class: "verdicts" }, button("Confirm", true), button("Reject", false));
    const line = html("div", { class: "line" }, html("div", { class: "summary", onclick: () => row.focus() }), buttons);
    const row = html("li", { class: "concept", "data-concept": concept, tabindex: "-1" }, line, html("ul"));
    // Judging by pointer chooses no row, so nothing moves, and the keys keep their meaning.
    buttons.onmousedown = (event) => event.preventDefault();
    this.#rows.set(concept, row);
    this.element.querySelector(".concepts").append(row);
    return row;
  }

  draw() {
    const { rows, image_error, is_listed } = this.inspection;
    for (const { id } of rows) if (id !== this.question) this.#rowOf(id);
    for (const [id, row] of this.#rows) {
      const concept = rows.find((one) => one.id === id) ?? { id, reasons: [] };
      const { shown, progress } = verdictOn(this.inspection, id);
      Object.assign(row.dataset, { given: Boolean(concept.is_given), progress: progress ?? "" });
      const parts = conceptParts({ ...concept, standing: PROGRESS[progress] ?? concept.standing });
      row.querySelector(".summary").replaceChildren(...parts);
      row.querySelector(".confirm").ariaPressed = shown === true;
      row.querySelector(".reject").ariaPressed = shown === false;
      row.lastChild.replaceWith(reasonList(concept));
    }
    this.element.querySelector(".listed").hidden = !is_listed;
    this.element.querySelector(".about .warning").textContent = image_error ? `Annotated from its words: ${image_error}.` : "";
    const asked = rows.find(({ id }) => id === this.question);
    if (!asked) return;
    const standing = PROGRESS[verdictOn(this.inspection, asked.id).progress] ?? asked.standing;
    const heading = html("h3", { class: "label" }, `${nameOf(asked.id)}: ${standing}`);
    this.element.querySelector(".why").replaceChildren(heading, reasonList(asked));
  }
}

/** Keep the inspector that `current` returns, if any, in step with the outbox. */
export function followOutbox(current) {
  outbox.news.addEventListener("change", () => current()?.draw());
  outbox.news.addEventListener("settled", ({ detail }) => detail.includes(current()?.id) && current().settled());
}
