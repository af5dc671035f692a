// A photo at a glance.

import { html, percent } from "./dom.js";
import { request } from "./server.js";

const spoken = (concept) => concept.replaceAll("_", " ");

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

// Only thumbnails that scroll into view are asked for: each costs the worker a decoding.
const loaders = new WeakMap();
const inView = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) {
    if (isIntersecting) loaders.get(target)();
  }
});

/** The thumbnail, or a wash of colour that follows from the photo's leading concept. */
export function picture({ id, has_image, gist: { headline } }, size) {
  const seed = hash(id);
  const frame = html(
    "span",
    {
      class: headline ? "picture" : "picture blank",
      "aria-hidden": "true",
      "--hue": hash(headline ?? id) % 360,
      "--turn": (seed % 90) - 45,
      "--x": `${15 + ((seed >>> 8) % 70)}%`,
    },
    html("span", { class: "word" }, spoken(headline ?? "?")),
  );
  if (has_image) {
    loaders.set(frame, async () => {
      inView.unobserve(frame);
      const path = `page/thumbnail?${new URLSearchParams({ id, size })}`;
      const blob = await request(path).then((response) => response.blob(), () => null);
      if (!blob?.size) return;
      frame.replaceChildren(html("img", { alt: "" }));
      showBlob(frame.firstChild, blob);
    });
    inView.observe(frame);
  }
  return frame;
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
      html("span", { class: "name" }, id),
      bar(score),
      html("span", { class: "figure" }, percent(score)),
    ),
  );
  const rest = more ? `and ${more} more` : !rows.length && "no concept found";
  return html("span", { class: "scores" }, rows, rest && html("small", { class: "quiet" }, rest));
}

export function card(photo, onOpen) {
  return html(
    "li",
    { "data-id": photo.id },
    html(
      "button",
      { class: "card", type: "button", onclick: () => onOpen(photo.id) },
      picture(photo, "small"),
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
  if (word && word.textContent !== spoken(photo.gist.headline ?? "?")) {
    inView.unobserve(word.parentNode);
    word.parentNode.replaceWith(picture(photo, "small"));
  }
}

export const cardOf = (list, id) => [...list.children].find((item) => item.dataset.id === id);
