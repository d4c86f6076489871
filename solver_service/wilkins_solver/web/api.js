// The solver's routes. A turn carries its number, so sending it again after a lost reply is safe.

const REPLY_MS = 60_000;

export class Refusal extends Error {
  constructor(status, body = {}) {
    super(body.message);
    Object.assign(this, { status, code: body.code, progress: body.progress });
  }

  // Status 0 stands for no reply.
  get willPass() {
    return [0, 429, 502, 503, 504].includes(this.status);
  }
}

export function setToken(token) {
  // A header holds bytes, and the server compares UTF-8.
  sessionStorage.setItem("token", String.fromCharCode(...new TextEncoder().encode(token)));
}

export async function call(path, body, read = (response) => response.json()) {
  const token = sessionStorage.getItem("token");
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const request = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) };
  let response;
  try {
    response = await fetch(path, { ...request, signal: AbortSignal.timeout(REPLY_MS) });
    if (response.ok) return await read(response);
  } catch {
    throw new Refusal(0);
  }
  throw new Refusal(response.status, await response.json().catch(() => ({})));
}

const about = (item) => (item ? `?${new URLSearchParams({ item })}` : "");

export const startSession = (request) => call("solve/sessions", request);

export const readSession = (id) => call(`solve/sessions/${id}`);

export const readNames = (id) => call(id ? `solve/sessions/${id}/names` : "table/names");

export const readPicture = (item) => call(`table/picture${about(item)}`, undefined, (response) => response.blob());

export const sendTurn = (state, route, body) =>
  call(`solve/sessions/${state.id}/${route}`, { turn: state.turn, ...body });

export const explain = (state, item) => call(`solve/sessions/${state.id}/explanation${about(item)}`);
