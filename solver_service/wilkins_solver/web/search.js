// Finds names from ordinary words: whole words, whatever their endings, with the small words left out.

const SMALL_WORDS = new Set(
  "a an the it its they their is are was be do does has have can could would will of in on to and or".split(" "),
);

const wordsOf = (text) => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").match(/[\p{L}\p{N}]+/gu) ?? [];

// "flies", "flying" and "fly" agree, as do "lives" and "living", "furry" and "fur".
function stem(word) {
  if (/\d/.test(word)) return word;
  const root = word.replace(/(?<=..)ie[sd]$/, "y").replace(/(?<=...)(ing|ed|er|es|(?<!s)s)$/, "");
  return root.replace(/(?<=...)[ey]$/, "").replace(/(?<=..)(.)\1$/, "$1");
}

function stemsOf(text) {
  const words = wordsOf(text);
  const telling = words.filter((word) => !SMALL_WORDS.has(word));
  return new Set((telling.length ? telling : words).map(stem));
}

// "Is it a fly?" and "Can it fly?" differ only in small words.
const namesAKind = (text) => /^(is it|it is|it.?s) an? /i.test(text);

// Gives a function from typed text to {matches, sure}: the names that fit, best first, and the one that
// says the very same, if there is just one.
export function searcher(names) {
  const entries = names.map((name) => ({ name, stems: stemsOf(name) }));
  const counts = new Map();
  for (const { stems } of entries) for (const each of stems) counts.set(each, (counts.get(each) ?? 0) + 1);
  const rarity = (each) => 1 / Math.log(2 + (counts.get(each) ?? 0));

  return (typed) => {
    const wanted = [...stemsOf(typed)];
    const unfinished = wordsOf(typed).at(-1);
    const isSpaceless = /[^\p{Script=Latin}\P{L}]/u.test(typed); // such scripts may not mark their words
    const scored = entries.map(({ name, stems }) => {
      const shared = wanted.filter((each) => stems.has(each));
      const begins = isSpaceless
        ? name.toLowerCase().includes(typed.toLowerCase())
        : !counts.has(stem(unfinished ?? "")) && wordsOf(name).some((word) => word.startsWith(unfinished));
      const weight = shared.reduce((sum, each) => sum + rarity(each), begins ? 0.3 : 0);
      const isAlike = !name.endsWith("?") || namesAKind(name) === namesAKind(typed);
      const isSame = isAlike && shared.length === wanted.length && shared.length === stems.size;
      return { name, isSame, score: weight && weight - 0.01 * Math.min(stems.size, 9) };
    });
    const found = scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
    const same = found.filter(({ isSame }) => isSame);
    const exact = names.find((name) => name.toLowerCase() === typed.toLowerCase());
    const matches = new Set([...(exact ? [exact] : []), ...found.map(({ name }) => name)]);
    return { matches: [...matches], sure: exact ?? (same.length === 1 ? same[0].name : null) };
  };
}
