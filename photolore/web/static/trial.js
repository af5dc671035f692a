// Trying tags, or a photo from the user's disk.

import { conceptRow, conceptsOf, stageList } from "./answers.js";
import { showBlob } from "./cards.js";
import { byId, html } from "./dom.js";
import { ask } from "./server.js";

const TYPING_MILLISECONDS = 200;
const INVITATION = "Drop a photo here, or choose one";

const form = byId("trial");
const fields = form.elements;
let image = "";
let latest = 0;
let typingTimer;

const show = (...nodes) => byId("outcome").replaceChildren(...nodes.filter(Boolean));
const showError = (error) => show(html("p", { class: "warning" }, error.message));

function clear() {
  latest += 1;
  image = "";
  byId("preview").hidden = true;
  byId("drop-note").textContent = INVITATION;
  show(html("p", { class: "empty" }, "The concepts appear here as you type, with the reasons for each."));
}

async function annotate() {
  const asked = ++latest;
  const tags = fields.tags.value.split(/[,;\n]/).map((tag) => tag.trim()).filter(Boolean);
  const trial = { tags, title: fields.title.value, description: fields.description.value, image };
  try {
    const inspection = await ask("page/try", trial);
    if (asked !== latest) return;
    const { explanation, given, model } = inspection;
    show(
      html("h2", { class: "label" }, given.length ? "Concepts" : "No concept is likely enough"),
      html("ul", { class: "concepts" }, conceptsOf(inspection).map((one) => conceptRow(one, explanation))),
      html("h2", { class: "label" }, `What each stage of ${model.split(":")[0]} did`),
      stageList(explanation),
    );
  } catch (error) {
    if (asked === latest) showError(error);
  }
}

async function drop(file) {
  if (!file) return;
  clear();
  const asked = latest;
  byId("drop-note").textContent = `Reading ${file.name}…`;
  try {
    const { trial, has_pixels, preview } = await ask("page/drop", file);
    image = trial.image;
    fields.tags.value = trial.tags.join(", ");
    fields.title.value = trial.title;
    fields.description.value = trial.description;
    const bytes = Uint8Array.from(atob(preview ?? ""), (character) => character.charCodeAt(0));
    showBlob(byId("preview"), new Blob([bytes], { type: "image/jpeg" }));
    byId("preview").hidden = !preview;
    byId("drop-note").textContent = has_pixels
      ? `${file.name}: its pixels, keywords and EXIF are used.`
      : `${file.name}: only its keywords and EXIF are used. For pixels, start the service with --images.`;
    annotate();
  } catch (error) {
    byId("drop-note").textContent = INVITATION;
    if (asked === latest) showError(error);
  }
}

form.oninput = ({ target }) => {
  clearTimeout(typingTimer);
  if (target !== fields.file) typingTimer = setTimeout(annotate, TYPING_MILLISECONDS);
};
form.onsubmit = (event) => event.preventDefault();
form.onreset = clear;
fields.file.onchange = () => drop(fields.file.files[0]).then(() => (fields.file.value = ""));
document.ondragover = (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
};
document.ondrop = (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  location.hash = "try";
  drop(event.dataTransfer.files[0]);
};
clear();
