// A photo opened over another view. It has a place in the browser's history, so Back closes it.

import { tagList } from "./cards.js";
import { byId, html, runShortcut, swallowsTyping, toast } from "./dom.js";
import { followOutbox, Inspector } from "./inspector.js";
import * as outbox from "./outbox.js";
import { ask } from "./server.js";
import * as verdicts from "./verdicts.js";

const dialog = byId("opened");
const body = byId("opened-photo");
let card = null;
let inspector = null;
let hasFailed = false;
let version = null;

export const isOpen = () => dialog.open;
export const showing = () => (card ? [card.id] : []);

/** What the card had is shown at once, and stays if the service does not answer. */
function showCard(text, kind) {
  const about = [html("h2", {}, card.title || card.id), tagList(card.tags, card.more_tags)];
  body.replaceChildren(html("div", { class: "about" }, about, html("p", { class: kind }, text)));
}

async function load() {
  const asked = card;
  hasFailed = false;
  try {
    const inspection = await ask("page/inspect", { id: asked.id });
    if (asked !== card) return;
    verdicts.rebase(inspection);
    inspector = new Inspector(inspection, { place: { sheet: asked.id } });
    body.replaceChildren(inspector.element);
    drawUndo();
  } catch (error) {
    if (asked !== card) return;
    hasFailed = error.code !== "gone";
    showCard(`${error.message}${hasFailed ? " Trying again." : ""}`, "warning");
  }
}

export function open(opened) {
  card = { ...opened };
  inspector = null;
  showCard("Loading…", "quiet");
  drawUndo();
  history.pushState({ sheet: true }, "");
  // All else is out of reach behind a modal dialog.
  dialog.append(byId("notices"));
  dialog.showModal();
  dialog.focus();
  load();
}

const canUndo = () => Boolean(inspector) && verdicts.lastStep()?.place.sheet === inspector.id;
const drawUndo = () => (byId("sheet-undo").disabled = !canUndo());

function undo() {
  if (!canUndo()) return;
  verdicts.undo();
  inspector.draw();
  drawUndo();
}

export function update(news) {
  if (!card) return;
  if (news.withdrawn.includes(card.id)) {
    dialog.close();
    return toast("That photo was withdrawn.");
  }
  if (hasFailed) load();
  if (news.version !== version || inspector?.inspection.image_error) inspector?.refresh();
  version = news.version;
}

export const press = (event) =>
  swallowsTyping(event, Boolean(inspector)) || inspector?.press(event) || runShortcut(event, { u: undo, "command+z": undo });

dialog.addEventListener("close", () => {
  if (dialog.open) return;
  card = inspector = null;
  body.replaceChildren();
  document.body.append(byId("notices"));
  if (history.state?.sheet) history.back();
});
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
addEventListener("popstate", () => history.state?.sheet || dialog.close());
byId("close").onclick = () => dialog.close();
byId("sheet-undo").onclick = undo;
outbox.news.addEventListener("change", () => queueMicrotask(drawUndo));
followOutbox(() => inspector);
history.replaceState(null, "");
