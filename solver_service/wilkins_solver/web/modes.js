// The tasks that the page offers. In those with a `hidden` item Wilkins gives the answers, and else the player does.

export const MODES = {
  identify: {
    request: { identify: true },
    intro: (one) => [`Identify ${one}.`, "Answer what you can tell about it. You need not know its name."],
  },
  think: {
    request: { person: true },
    intro: (one) => [`Think of ${one}.`, "Wilkins will find it. Hedge if you like: it even forgives mistakes."],
  },
  guess: {
    request: { hidden: true },
    intro: (one) => [`Find ${one} in hiding.`, "You ask the questions. Beside each, see what Wilkins would ask."],
  },
  watch: {
    request: { hidden: true },
    intro: (one) => [`Watch Wilkins find ${one}.`, "One is hidden at random, and the field narrows move by move."],
  },
};

export const isAnswering = (mode) => !MODES[mode].request.hidden;
