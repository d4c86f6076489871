// The answers to a choice or a number.

import { button, element } from "./dom.js";
import { measurement } from "./measurement.js";
import { picture } from "./portrait.js";

const keyed = (node, key) => (key && node.setAttribute("aria-keyshortcuts", key), node);

// A trait with no options of its own is a number, and also takes the player's own measurement.
// A state answers at once, until the player asks to tick several.
export function drawOptions(place, trait, options, onAnswer, { isMove = false } = {}) {
  // Where the options are numbers, the key 4 must not choose the fourth.
  const keys = !isMove ? "" : options.some((option) => /\d/.test(option)) ? "abcdefghi" : "123456789";
  const face = (option) => [
    trait.pictured.includes(option) && element("span", "thumbnail", picture({ question: trait.text, option }, "")),
    option,
  ];
  const aside = (text, key, onClick) => keyed(Object.assign(button(text, onClick), { className: "unsure" }), isMove && key);

  function offerEach() {
    const each = (option, at) =>
      keyed(Object.assign(element("button", "", ...face(option)), { onclick: () => onAnswer(option) }), keys[at]);
    place.replaceChildren(
      ...options.map(each),
      trait.options.length > 2 ? aside("Several of these…", "+", offerTicks) : "",
      isMove ? aside("Don’t know", "?", () => onAnswer("don't know")) : "",
      trait.options.length ? "" : measurement(trait, onAnswer),
    );
  }

  function offerTicks() {
    const boxes = options.map(() => Object.assign(element("input"), { type: "checkbox" }));
    const ticked = () => options.filter((_, at) => boxes[at].checked);
    const answer = Object.assign(button("Answer", () => onAnswer(ticked())), { className: "primary", disabled: true });
    for (const box of boxes) {
      box.onchange = () => (answer.disabled = !ticked().length);
      box.onkeydown = ({ key }) => key === "Enter" && answer.click();
    }
    place.replaceChildren(
      element("p", "", "Tick each one that it may be."),
      ...options.map((option, at) => keyed(element("label", "", boxes[at], ...face(option)), keys[at])),
      aside("Back", "-", () => (offerEach(), place.firstChild.focus())),
      answer,
    );
    boxes[0].focus();
  }

  offerEach();
}
