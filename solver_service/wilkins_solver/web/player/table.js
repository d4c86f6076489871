// Reads what wilkins/export/page/contents.py wrote into the page.

import { filled } from "./numbers.js";
import { Ranges } from "./ranges.js";
import { States } from "./states.js";

const traitOf = (numbers) => (numbers.shares ? new States(numbers) : new Ranges(numbers));

export async function readTable(base64) {
  const text = atob(base64);
  const packed = new Blob([filled(text.length, (at) => text.charCodeAt(at), Uint8Array)]);
  const table = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const { items, questions, traits } = table.names;
  const prior = Float64Array.from(table.prior);
  return {
    ...table,
    items,
    texts: [...questions, ...traits.map(({ text }) => text)],
    traits: new Map(table.traits.map((trait, at) => [questions.length + at, traitOf(trait)])),
    prior,
    logPrior: prior.map(Math.log),
  };
}
