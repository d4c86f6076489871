// What the table holds about an item: its picture, second name, description and link.

import { readPicture } from "./api.js";
import { $, element } from "./dom.js";

let shown = null;

export const noteOf = (notes, item) => (Object.hasOwn(notes, item) ? notes[item] : "");

export function drawPortrait(names, item) {
  if (item === shown) return;
  shown = item;
  $("portrait").replaceChildren(item ? portrait(names, item) : "");
}

export function portrait({ pictures, links, second_names: secondNames, descriptions }, item) {
  const [secondName, description, href] = [secondNames, descriptions, links].map((notes) => noteOf(notes, item));
  const link = href && Object.assign(element("a", "", "Read about it"), { href, target: "_blank", rel: "noopener noreferrer" });
  const words = [secondName && element("p", "second-name", secondName), description && element("p", "", description), link];
  return element("div", "portrait", pictures.includes(item) && picture({ item }, item), words.some(Boolean) && element("div", "", ...words));
}

// A game goes on without a picture that fails. The table's author has been told of it.
export function picture(subject, alt) {
  const image = Object.assign(element("img"), { alt, hidden: true });
  image.onload = () => {
    URL.revokeObjectURL(image.src);
    image.hidden = false;
  };
  readPicture(subject).then((src) => (image.src = src), () => image.remove());
  return image;
}
