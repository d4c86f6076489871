// A fact that Wilkins has not asked for. The player picks its question, and then says the answer: the words that
// found the question may as well have denied it.

import { $, asQuestion, button, element, show } from "./dom.js";
import { drawOptions } from "./options.js";

export const dropFact = () => show({ fact: false });

export function offerFact(question, trait, onAnswer) {
  const place = $("fact-options");
  const graded = ({ textContent, dataset }) => button(textContent, () => onAnswer(dataset.answer));
  if (trait) drawOptions(place, trait, trait.options, onAnswer);
  else place.replaceChildren(element("div", "answers", ...[...$("answers").children].map(graded)));
  $("fact-question").textContent = asQuestion(question);
  $("volunteer").open = true;
  show({ fact: true });
  (place.querySelector("input") ?? $("fact-question")).focus(); // never an answer, which Enter would give
  $("fact").scrollIntoView({ block: "nearest" });
}
