// Every name reaches the page as a text node. Nothing here parses HTML.

const MATCHES_SHOWN = 6;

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
  return chance > 0 && chance < 0.005 ? "<1%" : `${Math.round(100 * chance)}%`;
}

export function asQuestion(text) {
  const [first, ...rest] = text;
  return first.toUpperCase() + rest.join("") + (/[?？]$/.test(text) ? "" : "?");
}

export function sample(names, count) {
  const chosen = new Set();
  while (chosen.size < Math.min(count, names.length)) chosen.add(names[Math.floor(Math.random() * names.length)]);
  return [...chosen];
}

// A search box over `names`. Enter takes the best match, or with `anyText` whatever was typed.
export function picker(label, names, onPick, { anyText = false, suggest = false } = {}) {
  const input = Object.assign(element("input"), { type: "search", autocomplete: "off", maxLength: 1000 });
  const list = element("div", "matches");
  const form = element("form", "picker", element("label", "", label, input), list);
  const lowered = names.map((name) => name.toLowerCase());

  function matches() {
    const typed = input.value.trim().toLowerCase();
    if (!typed) return suggest ? sample(names, MATCHES_SHOWN) : [];
    const words = typed.split(/\s+/);
    const found = names.filter((_, index) => words.every((word) => lowered[index].includes(word)));
    return found.sort((a, b) => a.length - b.length).slice(0, MATCHES_SHOWN);
  }

  function offer() {
    const offers = matches().map((name) => button(name, () => pick(name)));
    const isLost = !offers.length && input.value.trim() && !anyText;
    list.replaceChildren(...offers, isLost ? "Nothing in the table matches." : "");
  }

  function pick(name) {
    input.value = "";
    offer();
    if (matchMedia("(hover)").matches) input.focus(); // on a phone it would raise the keyboard
    onPick(name);
  }

  input.oninput = offer;
  form.onsubmit = (event) => {
    event.preventDefault();
    const name = input.value.trim() && (anyText ? input.value.trim() : matches()[0]);
    if (name) pick(name);
  };
  offer();
  return form;
}
