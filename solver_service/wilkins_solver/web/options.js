// The answers to a choice or a number.

import { button, element } from "./dom.js";

const KEYS = 9;

// A trait with no options of its own is a number, and also takes the player's own measurement.
export function drawOptions(place, trait, options, onAnswer, { isMove = false } = {}) {
  const buttons = options.map((option) => button(option, () => onAnswer(option)));
  if (isMove) {
    buttons.slice(0, KEYS).forEach((each, index) => each.setAttribute("aria-keyshortcuts", index + 1));
    buttons.push(Object.assign(button("Don’t know", () => onAnswer("don't know")), { className: "unsure" }));
    buttons.at(-1).setAttribute("aria-keyshortcuts", "0");
  }
  place.replaceChildren(...buttons, trait.options.length ? "" : measurement(trait.unit, onAnswer));
}

function measurement(unit, onAnswer) {
  const input = Object.assign(element("input"), { type: "number", step: "any", required: true });
  const label = element("label", "", `Measured value${unit && ` (${unit})`}`, input);
  const form = element("form", "measurement", label, element("button", "", "Answer"));
  form.onsubmit = (event) => {
    event.preventDefault();
    onAnswer(input.valueAsNumber.toLocaleString("en", { useGrouping: false, maximumFractionDigits: 20 }));
  };
  return form;
}
