// A search box over names. Enter acts only on the very name; anything looser must be chosen from the list.

import { button, element, sample, whole } from "./dom.js";
import { searcher } from "./search.js";

const MATCHES_SHOWN = 6;
const STEPS = { ArrowDown: 1, ArrowUp: -1 };

// `onPick(name, done)` calls `done` once it has worked, so that a failure keeps what was typed.
// `used(name)` gives the reason why a name cannot be picked again, if there is one.
// The form's `refresh` asks that again.
export function picker(label, names, onPick, { alias, anyText = false, suggest = false, used = () => "" } = {}) {
  const input = Object.assign(element("input"), { type: "search", autocomplete: "off", maxLength: 1000 });
  const hint = Object.assign(element("p", "hint"), { role: "status" });
  const list = element("div", "matches");
  const form = element("form", "picker", element("label", "", label, input), hint, list);
  let search;

  function find() {
    const typed = input.value.trim();
    return { typed, ...(typed ? (search ??= searcher(names, alias))(typed) : { matches: [] }) };
  }

  function offer(name, text = name) {
    const [reason, other] = [used(name), alias?.(name)];
    const choice = Object.assign(button(text, () => pick(name)), { disabled: Boolean(reason) });
    choice.append(other ? element("small", "", ` ${other}`) : "", reason ? ` — ${reason}` : "");
    return choice;
  }

  function draw() {
    const { typed, matches, exact } = find();
    const fresh = suggest && !typed ? sample(names.filter((name) => !used(name)), MATCHES_SHOWN) : [];
    const browse = button(`Show all ${whole(names.length)}`, () => {
      list.replaceChildren(element("div", "all", ...names.map((name) => offer(name))));
      list.querySelector("button:enabled")?.focus();
    });
    hint.textContent = typed && !anyText && !matches.length ? "Nothing in the table matches." : "";
    list.replaceChildren(
      ...[...fresh, ...matches.slice(0, MATCHES_SHOWN)].map((name) => offer(name)),
      typed && anyText && !exact ? offer(typed, `Something else: “${typed}”`) : "",
      Object.assign(browse, { className: "browse" }),
    );
  }

  function pick(name) {
    onPick(name, () => {
      input.value = "";
      draw();
      // On a phone it would raise the keyboard.
      if (matchMedia("(hover)").matches && input.checkVisibility()) input.focus();
    });
  }

  input.oninput = draw;
  // The focus stays in the box. On a match, the next space that was typed would choose it.
  form.onsubmit = (event) => {
    event.preventDefault();
    const { typed, matches, exact } = find();
    const name = exact ?? (anyText && !matches.length && typed);
    if (name && used(name)) hint.textContent = "That has been played already.";
    else if (name) pick(name);
    else if (matches.length) hint.textContent = "Choose the one that you mean.";
  };
  form.onkeydown = (event) => {
    if (!Object.hasOwn(STEPS, event.key) || event.isComposing) return;
    event.preventDefault();
    const stops = [...form.querySelectorAll("input, button:enabled")].filter((stop) => stop.checkVisibility());
    stops[stops.indexOf(event.target) + STEPS[event.key]]?.focus();
  };
  draw();
  return Object.assign(form, { refresh: draw });
}
