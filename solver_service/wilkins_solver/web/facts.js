// A fact that Wilkins has not asked for. The player picks its question, and then says the answer: the words that
// found the question may as well have denied it.

import { $, asQuestion, button, element } from "./dom.js";
import { drawOptions } from "./options.js";
import { picker } from "./picker.js";
import { run } from "./tasks.js";

export const dropFact = () => $("fact-options").replaceChildren();

// `tell({question, answer}, done)` calls `done` once it has worked.
export function factPicker({ questions, traits }, tell) {
  async function offerAnswers(question, done) {
    const onAnswer = (answer) =>
      tell({ question, answer }, () => {
        done();
        $("volunteer").open = false;
        $("headline").focus(); // so that the answer keys work again
      });
    const [place, trait] = [$("fact-options"), traits.get(question)];
    const graded = ({ textContent, dataset }) => button(textContent, () => onAnswer(dataset.answer));
    if (trait) drawOptions(place, trait, trait.options, onAnswer);
    else place.replaceChildren(element("div", "answers", ...[...$("answers").children].map(graded)));
    place.prepend(Object.assign(element("p", "", asQuestion(question)), { id: "fact-question", tabIndex: -1 }));
    (place.querySelector(".measurement input") ?? $("fact-question")).focus(); // never an answer, which Enter would give
    place.scrollIntoView({ block: "nearest" });
  }

  // As a task, so that the second half of a double click does not land on an answer.
  const form = picker("Find the question", questions, (question, done) => run(() => offerAnswers(question, done), reportError));
  form.addEventListener("input", dropFact);
  return form;
}
