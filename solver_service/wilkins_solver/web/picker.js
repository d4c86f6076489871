// A search box over names. Enter acts only on a name that says what was typed; otherwise it goes to the list.

import { button, element, sample, whole } from "./dom.js";
import { searcher } from "./search.js";

const MATCHES_SHOWN = 6;

// `onPick(name, done)` calls `done` once it has worked, so that a failure keeps what was typed.
// `used(name)` gives the reason why a name cannot be picked again, if there is one.
export function picker(label, names, onPick, { anyText = false, suggest = false, used = () => "" } = {}) {
  const input = Object.assign(element("input"), { type: "search", autocomplete: "off", maxLength: 1000 });
  const list = element("div", "matches");
  const form = element("form", "picker", element("label", "", label, input), list);
  let search;

  function find() {
    const typed = input.value.trim();
    return { typed, ...(typed ? (search ??= searcher(names))(typed) : { matches: [] }) };
  }

  function offer(name, text = name) {
    const reason = used(name);
    return Object.assign(button(reason ? `${text} — ${reason}` : text, () => pick(name)), { disabled: !!reason });
  }

  function draw() {
    const { typed, matches, sure } = find();
    const fresh = suggest && !typed ? sample(names.filter((name) => !used(name)), MATCHES_SHOWN) : [];
    const browse = button(`Show all ${whole(names.length)}`, () => {
      list.replaceChildren(element("div", "all", ...names.map((name) => offer(name))));
      list.querySelector("button:enabled")?.focus();
    });
    list.replaceChildren(
      ...[...fresh, ...matches.slice(0, MATCHES_SHOWN)].map((name) => offer(name)),
      typed && anyText && !sure ? offer(typed, `Something else: “${typed}”`) : "",
      typed && !anyText && !matches.length ? "Nothing in the table matches." : "",
      Object.assign(browse, { className: "browse" }),
    );
  }

  function pick(name) {
    onPick(name, () => {
      input.value = "";
      draw();
      // On a phone it would raise the keyboard.
      if (suggest && matchMedia("(hover)").matches && input.checkVisibility()) input.focus();
    });
  }

  input.oninput = draw;
  form.onsubmit = (event) => {
    event.preventDefault();
    const { typed, matches, sure } = find();
    const name = sure ?? (anyText && !matches.length && typed);
    if (name && !used(name)) pick(name);
    else if (!name && matches.length) list.querySelector("button:enabled").focus();
  };
  draw();
  return form;
}
