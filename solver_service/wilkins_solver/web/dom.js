// Every name reaches the page as a text node. Nothing here parses HTML.

export const $ = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

export function button(text, onClick) {
  return Object.assign(element("button", "", text), { type: "button", onclick: onClick });
}

// Gives the style sheet a number from 0 to 1 to draw with.
export function sized(node, share) {
  node.style.setProperty("--share", share.toFixed(3));
  return node;
}

export function show(visible) {
  for (const [id, isVisible] of Object.entries(visible)) $(id).hidden = !isVisible;
}

export const whole = (number) => Math.round(number).toLocaleString("en");

export function percent(chance) {
  if (chance > 0 && chance < 0.005) return "<1%";
  return chance < 1 && chance >= 0.995 ? ">99%" : `${Math.round(100 * chance)}%`;
}

export function capitalised(text) {
  const [first, ...rest] = text;
  return first.toUpperCase() + rest.join("");
}

// A heading that is no question stays the label that it is.
export const asQuestion = (text) => (/[?？]$/.test(text) ? capitalised(text) : text);

export function sample(names, count) {
  const chosen = new Set();
  while (chosen.size < Math.min(count, names.length)) chosen.add(names[Math.floor(Math.random() * names.length)]);
  return [...chosen];
}
