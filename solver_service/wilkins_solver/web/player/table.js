// Reads what wilkins/export/page/contents.py wrote into the page.

import { PastCases } from "./cases.js";
import { filled } from "./numbers.js";
import { Person } from "./person.js";
import { Ranges } from "./ranges.js";
import { States } from "./states.js";

const traitOf = (numbers) => (numbers.shares ? new States(numbers) : new Ranges(numbers));

export async function readTable(base64) {
  const text = atob(base64);
  const packed = new Blob([filled(text.length, (at) => text.charCodeAt(at), Uint8Array)]);
  const table = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const { items, questions, traits } = table.names;
  table.items = items;
  table.texts = [...questions, ...traits.map(({ text }) => text)];
  table.traits = new Map(table.traits.map((trait, at) => [questions.length + at, traitOf(trait)]));
  table.answerer = table.cases ? new PastCases(table) : new Person(table);
  return table;
}
