// How alike two words are. The endings are English; a beginning or a misspelling is found in any language.

const SMALL_WORDS = new Set(
  `a an the it its they their is are was be do does has have can could would will of in on to and or than
  no not never cant cannot isnt doesnt dont hasnt wont`.split(/\s+/),
);

// Each gives a form that the word may have come from. A wrong one, such as "wolve", matches nothing.
const SINGULARS = [
  [/(?<=.[^s])s$/, ""],
  [/(?<=[sxzho])es$/, ""],
  [/ies$/, "y"],
  [/ves$/, "f"],
  [/ives$/, "ife"],
  [/(?<=...)i$/, "us"],
  [/(?<=...)ae$/, "a"],
  [/(?<=[ml])ice$/, "ouse"],
  [/(?<=^[gft])ee(?=se$|t$|th$)/, "oo"],
  [/(?<=ox)en$/, ""],
  [/men$/, "man"],
];
const ROOTS = [
  [/(?<=...)(ing|ed|er|est|y|ous)$/, ""],
  [/(?<=..)(.)(?<!\1\1)(ing|ed|er|est|y)$/, "$1e"],
  [/(?<=..)(.)\1(ing|ed|er|est|y)$/, "$1"],
  [/(?<=..)i(ed|er|est)$/, "y"],
];

const formsOf = (texts, rules) => [...new Set(texts.flatMap((text) => [text, ...rules.map((rule) => text.replace(...rule))]))];

export function wordsOf(text) {
  const plain = text.toLowerCase().normalize("NFKD").replace(/[\p{M}'’]/gu, "");
  return (plain.match(/[\p{L}\p{N}]+/gu) ?? []).map((text) => {
    const singulars = formsOf([text], SINGULARS);
    return { text, singulars, roots: formsOf(singulars, ROOTS), isSmall: SMALL_WORDS.has(text) };
  });
}

// From 1 for the same word to 0 for no likeness.
export function likeness(typed, word, { misspelt = false } = {}) {
  const share = (forms) => typed[forms].some((form) => word[forms].includes(form));
  if (typed.text === word.text) return 1;
  if (word.isSmall) return 0;
  if (share("singulars")) return 0.95;
  if (share("roots")) return 0.9;
  if (word.text.startsWith(typed.text)) return 0.4 + (0.3 * typed.text.length) / word.text.length;
  if (typed.singulars.some((form) => endsCompound(word, form))) return 0.6;
  // Such scripts may not mark where a word ends.
  if (/[^\p{Script=Latin}\P{L}]/u.test(typed.text) && word.text.includes(typed.text)) return 0.5;
  return misspelt && typed.singulars.some((form) => isOneSlipFrom(form, word.text)) ? 0.45 : 0;
}

// As "bee" ends "honeybee".
const endsCompound = (word, end) =>
  end.length >= 3 && word.singulars.some((form) => form.length >= end.length + 3 && form.endsWith(end));

// One letter added, dropped or changed, or two swapped.
function isOneSlipFrom(typed, word) {
  if (Math.min(typed.length, word.length) < 4 || Math.abs(typed.length - word.length) > 1) return false;
  let at = 0;
  while (at < typed.length && typed[at] === word[at]) at += 1;
  const [a, b] = [typed.slice(at), word.slice(at)];
  return a.slice(1) === b || a === b.slice(1) || a.slice(1) === b.slice(1) || a[1] + a[0] + a.slice(2) === b;
}
