// A box for the player's own number or range. What could be read in two ways is asked again.

import { element } from "./dom.js";

const NUMBER = String.raw`[-+]?(?:\d{1,15}(?:[.,]\d{0,15})?|[.,]\d{1,15})`;
const NUMBER_OR_RANGE = new RegExp(`^(${NUMBER})(?: *(?:-|to|\\.\\.) *(${NUMBER}))?$`);
const MAYBE_THOUSANDS = /^[-+]?[1-9]\d{0,2},\d{3}$/;
const DIGITS = new Intl.NumberFormat("en", { useGrouping: false, maximumFractionDigits: 15 });

// Gives {reply}, in the one spelling that every player reads, or {problem}.
function read(typed, { unit, signed }) {
  const plain = (text) => text.normalize("NFKC").replace(/[‐-―−]/g, "-").toLowerCase();
  const bare = unit ? plain(typed).replace(unitAfterNumber(plain(unit)), "") : plain(typed);
  const ends = NUMBER_OR_RANGE.exec(bare.trim())?.slice(1).filter(Boolean);
  if (!ends) return { problem: `Type a number${unit && ` in ${unit}`}, such as 12.5, or a range, such as 15-30.` };
  const unclear = ends.find((end) => MAYBE_THOUSANDS.test(end));
  if (unclear) return { problem: `Is that ${unclear.replace(",", "")} or ${unclear.replace(",", ".")}? Type it in one of those ways.` };
  const values = ends.map((end) => Number(end.replace(",", ".")) + 0).sort((a, b) => a - b); // the sum turns -0 into 0
  if (values[0] < 0 && !signed) return { problem: "This cannot be less than 0." };
  return { reply: [...new Set(values)].map(DIGITS.format).join("–") };
}

const unitAfterNumber = (unit) =>
  new RegExp(`(?<=\\d) *${unit.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?= *(?:$|-|to))`, "g");

export function measurement(trait, onAnswer) {
  // Not of type number, which drops a comma unseen. Nor a phone's number pad, which may have no dash.
  const input = Object.assign(element("input"), { autocomplete: "off", placeholder: "12.5, or 15-30", maxLength: 100 });
  const label = element("label", "", `Measured value${trait.unit && ` (${trait.unit})`}`, input);
  const hint = Object.assign(element("p", "hint"), { role: "status" });
  const form = element("form", "measurement", label, element("button", "", "Answer"), hint);
  form.onsubmit = (event) => {
    event.preventDefault();
    const { reply, problem = "" } = read(input.value, trait);
    hint.textContent = problem;
    input.ariaInvalid = String(!reply);
    if (reply) onAnswer(reply);
  };
  return form;
}
