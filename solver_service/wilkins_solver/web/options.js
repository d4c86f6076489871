// The answers to a choice or a number.

import { button } from "./dom.js";
import { measurement } from "./measurement.js";

// A trait with no options of its own is a number, and also takes the player's own measurement.
export function drawOptions(place, trait, options, onAnswer, { isMove = false } = {}) {
  const buttons = options.map((option) => button(option, () => onAnswer(option)));
  if (isMove) {
    // Where the options are numbers, the key 4 must not choose the fourth.
    const keys = options.some((option) => /\d/.test(option)) ? "abcdefghi" : "123456789";
    [...keys].forEach((key, index) => buttons[index]?.setAttribute("aria-keyshortcuts", key));
    buttons.push(Object.assign(button("Don’t know", () => onAnswer("don't know")), { className: "unsure" }));
    buttons.at(-1).setAttribute("aria-keyshortcuts", "?");
  }
  place.replaceChildren(...buttons, trait.options.length ? "" : measurement(trait, onAnswer));
}
