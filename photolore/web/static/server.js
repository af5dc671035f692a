// Asking the service. The token is kept for this tab only, and is never a cookie.

import { byId, sentence } from "./dom.js";

const PATIENCE_SECONDS = 30;

let signingIn = null;

function signIn() {
  signingIn ??= new Promise((done) => {
    const dialog = byId("sign-in");
    const field = dialog.querySelector("input");
    byId("sign-in-note").textContent = sessionStorage.getItem("token")
      ? "That token was not right."
      : "It is the PHOTOLORE_TOKEN that the service was started with.";
    dialog.onclose = () => {
      sessionStorage.setItem("token", field.checkValidity() ? field.value : "");
      field.value = "";
      signingIn = null;
      done();
    };
    dialog.showModal();
  });
  return signingIn;
}

/** The answer's bytes, to a GET or with a body a POST. An error has the service's `code` and reason. */
export async function request(path, body, seconds = PATIENCE_SECONDS) {
  const token = sessionStorage.getItem("token");
  const silence = () => Promise.reject(new Error("The service does not answer."));
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: !body || body instanceof Blob ? body : JSON.stringify(body),
    signal: AbortSignal.timeout(seconds * 1000),
  }).catch(silence);
  if (response.ok) return response.blob().catch(silence);
  if (response.status === 401) return signIn().then(() => request(path, body, seconds));
  const { code, reason } = await response
    .json()
    .catch(() => ({ reason: `the service answered ${response.status}` }));
  throw Object.assign(new Error(sentence(reason)), { code });
}

export const ask = async (...asked) => JSON.parse(await (await request(...asked)).text());

/** Wraps a task so that one run is under way at a time, and calls meanwhile cause one more. */
export function oneAtATime(task) {
  let isRunning = false;
  let isDue = false;
  return async () => {
    isDue = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isDue) {
        isDue = false;
        await task();
      }
    } finally {
      isRunning = false;
    }
  };
}
