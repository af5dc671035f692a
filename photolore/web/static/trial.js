// Trying tags, or a photo from the user's disk.

import { conceptParts, reasonList, stageList } from "./answers.js";
import { showBlob } from "./cards.js";
import { byId, html, sentence } from "./dom.js";
import { ask } from "./server.js";
import { nameOf } from "./vocabulary.js";

const TYPING_MILLISECONDS = 200;
const READING_SECONDS = 120;
const INVITATION = "Drop a photo here, with its .xmp file if it has one, or choose one";
const NO_WORDS = { tags: [], title: "", description: "" };

const form = byId("trial");
const fields = form.elements;
/** The file that was read: its `name`, its `trial` and whether it `has_pixels`. */
let dropped = null;
/** The file being read. A later file or Clear replaces it, and its answer is then ignored. */
let reading = null;
let latest = 0;
let hasAnswer = false;
let news = { status: {} };
let typingTimer;

/** Tags have commas, semicolons or lines between them. One that holds such a mark is in quotes. */
const tagsOf = (text) =>
  [...text.matchAll(/\s*"((?:[^"]|"")*)"\s*(?=[,;\n]|$)|[^,;\n]+/g)]
    .map(([plain, quoted]) => quoted?.replaceAll('""', '"') ?? plain.trim())
    .filter(Boolean);
const textOf = (tags) => tags.map((tag) => (/[,;\n"]/.test(tag) ? `"${tag.replaceAll('"', '""')}"` : tag)).join(", ");

/** A narrow screen has the answer below the form, so its `glance` stays above. */
function show(glance, ...nodes) {
  byId("outcome").replaceChildren(...nodes);
  Object.assign(byId("glance"), { textContent: glance, hidden: !glance });
}

function showError({ message }) {
  hasAnswer = false;
  show(message, html("p", { class: "warning" }, message));
}

function dropNote() {
  if (reading) return `Reading ${reading.name}…`;
  if (!dropped) return INVITATION;
  const unused = dropped.has_pixels ? news.status.images_unused : "for pixels, start the service with --images";
  return unused
    ? `${dropped.name}: only its keywords and camera settings are used. ${sentence(unused)}`
    : `${dropped.name}: its pixels, keywords and camera settings are used.`;
}

function drawDrop() {
  byId("drop-note").textContent = dropNote();
  byId("preview").hidden = !dropped?.preview;
}

function clear() {
  clearTimeout(typingTimer);
  latest += 1;
  dropped = reading = null;
  hasAnswer = false;
  drawDrop();
  show("", html("p", { class: "empty" }, "The concepts appear here as you type, with the reasons for each."));
}

function conceptRow(concept) {
  const line = html("div", { class: "line" }, html("div", { class: "summary" }, conceptParts(concept)));
  return html("li", { class: "concept", "data-concept": concept.id, "data-given": concept.is_given }, line, reasonList(concept));
}

async function annotate() {
  const asked = ++latest;
  const { title, description } = fields;
  const trial = { tags: tagsOf(fields.tags.value), title: title.value, description: description.value, image: dropped?.trial.image };
  try {
    const { rows, stages } = await ask("page/try", trial);
    if (asked !== latest) return;
    const given = rows.filter((row) => row.is_given).map((row) => `${nameOf(row.id)} ${row.percent}%`);
    const open = byId("outcome").querySelector("details[open]") && "";
    hasAnswer = true;
    show(
      given.join(", ") || "No concept is likely enough",
      html("h2", { class: "label" }, given.length ? "Concepts" : "No concept is likely enough"),
      html("ul", { class: "concepts" }, rows.map(conceptRow)),
      html("details", { open }, html("summary", {}, "For developers: what each stage did"), stageList(stages)),
    );
  } catch (error) {
    if (asked === latest) showError(error);
  }
}

/** What an earlier file put in the fields makes way, and what was typed stays. */
function fill(words, earlier = NO_WORDS) {
  const typed = tagsOf(fields.tags.value).filter((tag) => !earlier.tags.includes(tag));
  fields.tags.value = textOf([...new Set([...words.tags, ...typed])]);
  for (const name of ["title", "description"]) {
    if (["", earlier[name].replace(/\r\n?/g, "\n")].includes(fields[name].value)) fields[name].value = words[name];
  }
}

async function drop(files) {
  const isSidecar = ({ name }) => /\.xmp$/i.test(name);
  const file = files.find((one) => !isSidecar(one));
  if (!file) return files.length && showError(new Error("An .xmp file needs its photo: drop both together."));
  const names = [file.name, file.name.replace(/\.[^.]*$/, "")];
  const sidecar = names.map((name) => files.find((one) => isSidecar(one) && one.name.slice(0, -4) === name)).find(Boolean);
  reading = file;
  drawDrop();
  const body = new Blob([sidecar ?? "", file]);
  const read = await ask(`page/drop?sidecar=${sidecar?.size ?? 0}`, body, READING_SECONDS).catch((error) => error);
  if (reading !== file) return;
  reading = null;
  latest += 1;
  fill(read.trial ?? NO_WORDS, dropped?.trial);
  dropped = read.trial ? { ...read, name: sidecar ? `${file.name} with ${sidecar.name}` : file.name } : null;
  drawDrop();
  if (!dropped) return showError(read);
  const bytes = Uint8Array.from(atob(read.preview ?? ""), (character) => character.charCodeAt(0));
  showBlob(byId("preview"), new Blob([bytes], { type: "image/jpeg" }));
  annotate();
}

export function update(fresh, isVisible) {
  if (!isVisible) return;
  const hasLearned = fresh.status.model !== news.status.model;
  news = fresh;
  drawDrop();
  if (hasLearned && hasAnswer && fresh.status.ready) annotate();
}

form.oninput = ({ target }) => {
  clearTimeout(typingTimer);
  if (target !== fields.file) typingTimer = setTimeout(annotate, TYPING_MILLISECONDS);
};
form.onsubmit = (event) => event.preventDefault();
form.onreset = clear;
fields.file.onchange = () => {
  drop([...fields.file.files]);
  fields.file.value = "";
};
byId("glance").onclick = () => byId("outcome").scrollIntoView();
document.ondragover = (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
};
document.ondrop = (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  location.hash = "try";
  drop([...event.dataTransfer.files]);
};
clear();
