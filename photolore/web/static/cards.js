// A photo at a glance.

import { html, percent } from "./dom.js";
import { request } from "./server.js";
import { nameOf } from "./vocabulary.js";

const IMAGES_KEPT = 120;

function hash(text) {
  let value = 2166136261;
  for (const character of text) value = Math.imul(value ^ character.codePointAt(0), 16777619);
  return value >>> 0;
}

/** An image's address carries no token, so its bytes are fetched and shown from memory. */
export function showBlob(image, blob) {
  image.onload = image.onerror = () => URL.revokeObjectURL(image.src);
  image.src = URL.createObjectURL(blob);
}

const images = new Map();

/** Resolves to the thumbnail, or to null. Call it early to have the image at hand. */
export function loadImage({ id, image }, size) {
  const path = `page/thumbnail?${new URLSearchParams({ id, size, ...(image && { image }) })}`;
  const loading = images.get(path) ?? request(path).then((blob) => (blob.size ? blob : null), () => null);
  // A card does not name its image, which may be another by the next time.
  if (image) images.set(path, loading);
  if (images.size > IMAGES_KEPT) images.delete(images.keys().next().value);
  loading.then((blob) => blob || images.delete(path));
  return loading;
}

// Only thumbnails that scroll into view are asked for: each costs the worker a decoding.
const loaders = new WeakMap();
const inView = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) {
    if (isIntersecting) loaders.get(target)();
  }
});

/** The thumbnail, or a wash of colour with `words` on it. Its `data-image` tells which. */
export function picture(photo, size, words = "") {
  const seed = hash(photo.id);
  const frame = html(
    "span",
    {
      class: "picture",
      "data-image": photo.has_image ? "loading" : "none",
      "--hue": hash(words || photo.id) % 360,
      "--turn": (seed % 90) - 45,
      "--x": `${15 + ((seed >>> 8) % 70)}%`,
    },
    html("span", { class: "word" }, words),
  );
  if (!photo.has_image) return frame;
  loaders.set(frame, async () => {
    inView.unobserve(frame);
    const blob = await loadImage(photo, size);
    frame.dataset.image = blob ? "shown" : "missing";
    frame.querySelector(".missing")?.remove();
    if (!blob) return frame.append(html("span", { class: "missing" }, "Image missing"));
    frame.replaceChildren(html("img", { alt: "" }));
    showBlob(frame.firstChild, blob);
  });
  // The images of questions are fetched ahead, and must show in the frame that their key press does.
  if (photo.image) loaders.get(frame)();
  else inView.observe(frame);
  return frame;
}

/** The picture of a photo under review. With no image, its words are all there is to judge. */
export function pictureOf({ photo, has_image }, size) {
  const words = photo.title || photo.tags?.slice(0, 6).join(" · ") || photo.description?.slice(0, 80);
  return picture({ ...photo, has_image }, size, words || "No words");
}

export function retryMissing(element) {
  for (const frame of element.querySelectorAll('[data-image="missing"]')) inView.observe(frame);
}

export function discard(element) {
  for (const frame of element.querySelectorAll(".picture")) inView.unobserve(frame);
  element.remove();
}

export function tagList(tags, more = 0) {
  const items = tags.map((tag) => html("span", { class: "tag" }, tag));
  const rest = more ? `+${more}` : !tags.length && "no tags";
  return html("span", { class: "tags" }, items, rest && html("span", { class: "quiet" }, rest));
}

export const bar = (score) => html("span", { class: "bar", "--score": score });

function scoreList({ concepts, more }) {
  const rows = concepts.map(({ id, score }) =>
    html(
      "span",
      { class: "score" },
      html("span", { class: "name" }, nameOf(id)),
      bar(score),
      html("span", { class: "figure" }, percent(score)),
    ),
  );
  const rest = more ? `and ${more} more` : !rows.length && "no concept found";
  return html("span", { class: "scores" }, rows, rest && html("small", { class: "quiet" }, rest));
}

const headline = ({ gist }) => (gist.headline ? nameOf(gist.headline) : "?");

export function card(photo, onOpen) {
  return html(
    "li",
    { "data-id": photo.id },
    html(
      "button",
      { class: "card", type: "button", onclick: () => onOpen(photo) },
      picture(photo, "small", headline(photo)),
      html("span", { class: "title" }, photo.title || photo.id),
      tagList(photo.tags, photo.more_tags),
      scoreList(photo.gist),
    ),
  );
}

/** Bring a card up to date with a new answer. */
export function showGist(item, photo) {
  item.querySelector(".scores").replaceWith(scoreList(photo.gist));
  const word = item.querySelector(".word");
  if (!word) return;
  word.textContent = headline(photo);
  word.parentNode.style.setProperty("--hue", hash(word.textContent) % 360);
}

export const cardOf = (list, id) => [...list.children].find((item) => item.dataset.id === id);
