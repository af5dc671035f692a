// Building elements. Strings only ever become text nodes or attribute values.

export const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (value !== null && value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Left alone while unchanged, so that its text can be selected and copied. */
export function replaceIfChanged(element, children) {
  const text = children.map((child) => child.textContent).join("");
  if (text !== element.textContent) element.replaceChildren(...children);
}

export const percent = (share) => `${Math.round(share * 100)}%`;

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1).replace(/\.$/, "")}.`;

export const randomName = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

/** Run the action of a key, unless it is typing or one of the browser's own. True if it has one. */
export function runShortcut(event, actions) {
  const hasCommand = event.ctrlKey || event.metaKey;
  const key = `${hasCommand ? "command+" : ""}${event.key.toLowerCase()}`;
  if (event.altKey || event.target.closest("input, textarea, select") || !actions[key]) return false;
  event.preventDefault();
  // A key that is held down may move the choice, but must not teach.
  if (!event.repeat || key === "arrowdown" || key === "arrowup") actions[key]();
  return true;
}

let isTypingBlind = false;
addEventListener("pointerdown", () => (isTypingBlind = false));

/** A name typed after A, while no photo was ready, must not be taken for shortcuts. True if it is one. */
export function swallowsTyping(event, isReady) {
  isTypingBlind ||= !isReady && event.key.toLowerCase() === "a";
  if (!isTypingBlind || event.ctrlKey || event.metaKey) return false;
  event.preventDefault();
  isTypingBlind = !["Enter", "Escape"].includes(event.key);
  toast(`No photo was ready, so your typing ${isTypingBlind ? "is ignored until Enter or Esc" : "was ignored"}.`);
  return true;
}

/** Whether its middle can be seen, and is not off the screen or behind a bar. */
export function isInSight(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
}

export const keyList = (keys) =>
  html(
    "p",
    { class: "keys" },
    keys.map(([caps, meaning]) => html("span", {}, caps.map((cap) => html("kbd", {}, cap)), meaning)),
  );

let toastTimer;

export function toast(message) {
  byId("toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), 5000);
}
