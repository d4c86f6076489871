// One task runs at a time, and the page takes no input meanwhile: it was meant for what was showing before.

import { $, show } from "./dom.js";

const DOUBLE_CLICK_MS = 500;
const GLANCE_MS = 250; // a click sooner than this after a change was not made on seeing it
const SLOW_MS = 2000;
const RETRY_MS = 1000;
const LONG_MS = 45_000;
const SAFE = "Your game is safe, and will carry on by itself.";
const STUCK = "Wilkins has had no answer for a long time. It keeps trying, but whoever runs it may need to mend it.";

class Abandoned extends Error {}

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
let current = null;
let clickedAt = -Infinity;

export function announce(text) {
  $("problem").textContent = text;
  show({ problem: text });
}

// Does nothing if another task is running, unless `replaces`, as when the player leaves for another game.
export async function run(task, recover, { replaces = false } = {}) {
  if (current && !replaces) return;
  const mine = (current = {});
  const clickWas = performance.now() - clickedAt;
  setBusy(true);
  announce("");
  try {
    await task().catch((error) => error instanceof Abandoned || recover(error));
    if (clickWas < GLANCE_MS) await sleep(Math.max(GLANCE_MS, clickedAt + DOUBLE_CLICK_MS - performance.now()));
  } catch (error) {
    if (!(error instanceof Abandoned)) reportError(error);
  } finally {
    if (current === mine) setBusy(false);
  }
}

// Repeats `request` for as long as its failure may pass. `onWait` may show that in its own way.
export async function patiently(request, onWait) {
  const [mine, since] = [current, performance.now()];
  const say = (text) => current === mine && !onWait && announce(text);
  const slow = setTimeout(() => say(`This is taking longer than usual. ${SAFE}`), SLOW_MS);
  $("stage").classList.add("waiting");
  try {
    for (let failures = 0; ; failures += 1) {
      const { reply, error } = await request().then((reply) => ({ reply }), (error) => ({ error }));
      if (current !== mine) throw new Abandoned();
      if (!error) return reply;
      if (!error.willPass) throw error;
      onWait?.(error);
      say(performance.now() - since > LONG_MS ? STUCK : `Wilkins cannot get an answer just now. ${SAFE}`);
      await sleep(failures ? RETRY_MS : 0);
      if (current !== mine) throw new Abandoned();
    }
  } finally {
    clearTimeout(slow);
    say("");
    if (current === mine) $("stage").classList.remove("waiting");
  }
}

function setBusy(isBusy) {
  if (!isBusy) current = null;
  document.body.ariaBusy = String(isBusy);
  for (const part of document.querySelectorAll("[data-acts]")) part.ariaDisabled = String(isBusy);
}

// A key also makes a click, but with no detail.
addEventListener("click", (event) => event.detail && !current && (clickedAt = performance.now()), true);
// Nor was a letter that follows Enter in a box meant for the next question.
addEventListener("submit", (event) => !current && !event.target.closest("#own-move") && (clickedAt = performance.now()), true);
