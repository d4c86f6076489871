// The keys that answer. They are off in and around a text box, where a key is a letter of what is being typed.

import { $ } from "./dom.js";

export function pressKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const typingIn = event.target.closest("form, details[open]");
  if (typingIn) return keepTyping(event, typingIn.querySelector("input"));
  if (event.repeat) return;
  for (const target of document.querySelectorAll("[aria-keyshortcuts]")) {
    const keys = target.getAttribute("aria-keyshortcuts").split(" ");
    if (keys.includes(event.key.toLowerCase()) && !target.closest("[hidden]")) return target.click();
  }
}

function keepTyping({ key, target }, box) {
  const presses = key === " " && target.matches("button, summary, [type=checkbox]");
  if (key === "Escape") $("headline").focus();
  else if ((key.length === 1 || key === "Backspace") && !presses) box.focus();
}
