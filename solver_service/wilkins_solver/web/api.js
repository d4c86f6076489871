// The solver's routes. A turn carries its number, so sending it again after a lost reply is safe.

const TRIES = 3;
const RETRY_MS = 500;

export class Refusal extends Error {
  constructor(status, body) {
    super(body.message ?? `The server replied with HTTP ${status}.`);
    Object.assign(this, { status, code: body.code, progress: body.progress });
  }
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function setToken(token) {
  // A header holds bytes, and the server compares UTF-8.
  sessionStorage.setItem("token", String.fromCharCode(...new TextEncoder().encode(token)));
}

export async function call(path, body, tries = TRIES) {
  const token = sessionStorage.getItem("token");
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  let response;
  try {
    response = await fetch(path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
  } catch {
    if (tries === 1) throw new Refusal(0, { message: "Wilkins cannot be reached. Nothing is lost: try again." });
    await sleep(RETRY_MS);
    return call(path, body, tries - 1);
  }
  const reply = await response.json().catch(() => ({}));
  if (!response.ok) throw new Refusal(response.status, reply);
  return reply;
}

export const startSession = (request) => call("solve/sessions", request);

export const readSession = (id) => call(`solve/sessions/${id}`);

export const sendTurn = (state, route, body) =>
  call(`solve/sessions/${state.id}/${route}`, { turn: state.turn, ...body });

export const explain = (state, item) =>
  call(`solve/sessions/${state.id}/explanation${item ? `?${new URLSearchParams({ item })}` : ""}`);
