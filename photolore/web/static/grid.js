// Several photos and one concept: those that are picked show it, and the others do not.

import { loadImage, pictureOf } from "./cards.js";
import { html, isInSight, keyList, runShortcut } from "./dom.js";
import { verdictOn } from "./verdicts.js";
import { nameOf } from "./vocabulary.js";

export const GRID_SIZE = 9;
const KEYS = [
  [["1", "…", "9"], "pick"],
  [["Shift", "1"], "not sure"],
  [["A"], "pick all"],
  [["Enter"], "the picked are yes, the others no"],
];

export class Grid {
  /** A question keeps its `mark`: yes, no or unsure. */
  constructor(questions, concept, onMark) {
    Object.assign(this, { questions, onMark });
    this.tiles = questions.map((question, at) => this.#tile(question, at));
    this.element = html(
      "div",
      { class: "grid" },
      html("h1", { class: "question" }, "Which of these show ", html("em", {}, nameOf(concept)), "?"),
      html("ul", { class: "tiles-to-pick" }, this.tiles),
      keyList(KEYS),
    );
    this.draw();
    questions.filter(({ inspection }) => inspection.has_image).forEach((question) => this.#doubtIfUnseen(question));
  }

  /** A photo whose image is missing is not rejected just because it was not picked. */
  async #doubtIfUnseen(question) {
    if ((await loadImage(question.inspection.photo, "small")) || question.mark) return;
    question.mark = "unsure";
    this.onMark();
  }

  /** [inspection, concept, shown] for each photo that is still there. Unsure is no verdict. */
  get verdicts() {
    return this.questions
      .filter(({ isGone }) => !isGone)
      .map(({ inspection, concept, mark }) => [inspection, concept, mark === "unsure" ? null : mark === "yes"]);
  }

  /** A tile that has not been seen must not be rejected. */
  get hiddenTile() {
    return this.tiles.find((tile, at) => !this.questions[at].isGone && !isInSight(tile));
  }

  press(event) {
    // By its place, as Shift and some layouts give a digit's key another character.
    const at = Number(event.code.match(/^(?:Digit|Numpad)([1-9])$/)?.[1]) - 1;
    const marking = this.questions[at] && { [event.key.toLowerCase()]: () => this.#toggle(at, event.shiftKey ? "unsure" : "yes") };
    return runShortcut(event, { ...marking, a: () => this.#toggleAll() });
  }

  #toggle(at, mark) {
    this.questions[at].mark = this.questions[at].mark === mark ? "no" : mark;
    this.onMark();
  }

  #toggleAll() {
    const mark = this.questions.every((one) => one.mark === "yes") ? "no" : "yes";
    for (const question of this.questions) question.mark = mark;
    this.onMark();
  }

  #tile({ inspection }, at) {
    const { photo } = inspection;
    const words = [photo.title, ...(photo.tags ?? [])].filter(Boolean).join(", ");
    const marking = (mark) => () => this.#toggle(at, mark);
    return html(
      "li",
      // A click leaves the focus alone, so that Enter still sends the grid.
      { class: "tile", "data-id": photo.id, onmousedown: (event) => event.preventDefault() },
      html(
        "button",
        { type: "button", class: "pick", title: words, "aria-label": `${at + 1}: ${words || photo.id}`, onclick: marking("yes") },
        pictureOf(inspection, "small"),
        html("kbd", {}, `${at + 1}`),
        html("span", { class: "caption" }, words || photo.id),
      ),
      html("button", { type: "button", class: "unsure", title: "Not sure", "aria-label": `Not sure of ${at + 1}`, onclick: marking("unsure") }, "?"),
    );
  }

  draw() {
    this.questions.forEach(({ mark = "no", isGone, inspection, concept }, at) => {
      const tile = this.tiles[at];
      // The others keep their places and numbers.
      if (isGone) return tile.replaceChildren(html("span", { class: "quiet" }, "Taken out"));
      Object.assign(tile.dataset, { mark, progress: verdictOn(inspection, concept).progress ?? "" });
      tile.querySelector(".pick").ariaPressed = mark === "yes";
      tile.querySelector(".unsure").ariaPressed = mark === "unsure";
    });
  }
}
