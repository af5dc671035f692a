// Asking the service. The token is kept for this tab only, and is never a cookie.

import { byId } from "./dom.js";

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

/** GET, or with a body POST. Throws an error with the service's `code` and reason. */
export async function request(path, body) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: !body || body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => Promise.reject(new Error("The service does not answer.")));
  if (response.ok) return response;
  if (response.status === 401) return signIn().then(() => request(path, body));
  const { code, reason } = await response
    .json()
    .catch(() => ({ reason: `the service answered ${response.status}` }));
  throw Object.assign(new Error(`${reason[0].toUpperCase()}${reason.slice(1)}.`), { code });
}

export const ask = async (path, body) => (await request(path, body)).json();
