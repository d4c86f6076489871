// How moves and replies are put into words.

import { asQuestion, element } from "./dom.js";

const TONES = { yes: /^(yes|probably|correct)$/, no: /^(no|probably not|wrong)$/ };

export const moveText = (move) => (move.kind === "ask" ? asQuestion(move.text) : `Is it “${move.text}”?`);

export const toneOf = (reply) => Object.keys(TONES).find((tone) => TONES[tone].test(reply));

// Several ticked states come back with bars between them.
export const spoken = (reply) => reply.replaceAll(" | ", " or ");

export function clashList(clashes) {
  const line = ({ question, reply, expected }) => {
    const opening = asQuestion(question).replace(/(?<![?？:.])$/, ":");
    return element("li", "", `${opening} The answer was “${spoken(reply)}”, and the table says “${expected}”.`);
  };
  return element("ul", "clashes", ...clashes.map(line));
}
