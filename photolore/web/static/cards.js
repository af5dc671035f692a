// A photo at a glance.

import { html, percent } from "./dom.js";
import { request } from "./server.js";

const CONCEPTS_ON_CARD = 4;

export const spoken = (concept) => concept.replaceAll("_", " ");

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
export function picture({ id, has_image }, leading, size) {
  const seed = hash(id);
  const frame = html(
    "span",
    {
      class: "picture",
      "aria-hidden": "true",
      "--hue": hash(leading ?? id) % 360,
      "--turn": (seed % 90) - 45,
      "--x": `${15 + ((seed >>> 8) % 70)}%`,
    },
    html("span", { class: "word" }, leading ? spoken(leading) : "?"),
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

export function scoreList(concepts) {
  const rows = concepts.slice(0, CONCEPTS_ON_CARD).map(({ id, score }) =>
    html(
      "span",
      { class: "score" },
      html("span", { class: "name" }, id),
      bar(score),
      html("span", { class: "figure" }, percent(score)),
    ),
  );
  const none = !rows.length && html("span", { class: "quiet" }, "no concept found");
  return html("span", { class: "scores" }, rows, none);
}

export function card(photo, onOpen) {
  return html(
    "li",
    { "data-id": photo.id },
    html(
      "button",
      { class: "card", type: "button", onclick: () => onOpen(photo.id) },
      picture(photo, photo.concepts[0]?.id, "small"),
      html("span", { class: "title" }, photo.title || photo.id),
      tagList(photo.tags, photo.more_tags),
      scoreList(photo.concepts),
    ),
  );
}

export const cardOf = (list, id) => [...list.children].find((item) => item.dataset.id === id);
