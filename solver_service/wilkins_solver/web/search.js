// Finds names from ordinary words. It only ranks: whether a match means what was typed is for the player to say.

import { likeness, wordsOf } from "./words.js";

const GOOD = 0.8; // a likeness. A word that has so good a match is not taken for a misspelling
const WEAKEST = 0.3; // of the best score

// Case, spacing, the kind of apostrophe and a last question mark change nothing. All else may.
const spelling = (text) =>
  text.normalize("NFC").toLowerCase().replaceAll("’", "'").replace(/\s+/g, " ").replace(/ ?[?？]$/, "");

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const mean = (numbers) => sum(numbers) / (numbers.length || 1);
const shortest = (texts) => texts.reduce((a, b) => (b.length < a.length ? b : a));

// Gives a function from typed text to {matches, exact}: the names that fit, best first, and the one that was
// typed, if any. `alias(name)` may give other words to find it by.
export function searcher(names, alias = () => "") {
  const entries = names.flatMap((name) => [name, alias(name)].filter(Boolean).map((text) => entryOf(name, text)));
  const vocabulary = [...new Map(entries.flatMap(({ words }) => words.map((word) => [word.text, word]))).values()];

  // How like each of the names' words `word` is, and how much a match tells.
  function lookUp(word) {
    const among = (options) => new Map(vocabulary.map((other) => [other.text, likeness(word, other, options)]));
    let alike = among();
    if (![...alike.values()].some((each) => each >= GOOD)) alike = among({ misspelt: true });
    const best = entries.map(({ words }) => Math.max(0, ...words.map(({ text }) => alike.get(text))));
    return { alike, best, weight: 1 / Math.log(2 + sum(best)) };
  }

  return (typed) => {
    const wanted = entryOf(typed, typed);
    const sought = wanted.telling.map(lookUp);
    const scored = entries.map((entry, at) => {
      const found = sum(sought.map(({ best, weight }) => best[at] * weight));
      if (!found) return { score: 0 };
      // Of two names that hold what was typed, the one that says little else, and in the same way, is better.
      const filled = mean(entry.telling.map(({ text }) => Math.max(...sought.map(({ alike }) => alike.get(text)))));
      const phrased = mean(wanted.pairs.map((pair) => Number(entry.pairs.includes(pair))));
      return { name: entry.name, score: found * (1 + 0.5 * filled + 0.5 * phrased) };
    });
    scored.sort((a, b) => b.score - a.score);
    const fitting = scored.filter(({ score }) => score > WEAKEST * scored[0].score).map(({ name }) => name);
    const same = names.includes(typed) ? [typed] : names.filter((name) => spelling(name) === spelling(typed));
    return { matches: [...new Set([...same, ...fitting])], exact: same.length === 1 ? same[0] : null };
  };
}

function entryOf(name, text) {
  const words = wordsOf(text);
  const telling = words.filter(({ isSmall }) => !isSmall);
  const pairs = words.slice(1).map((word, at) => `${shortest(words[at].roots)} ${shortest(word.roots)}`);
  return { name, words, pairs, telling: telling.length ? telling : words };
}
