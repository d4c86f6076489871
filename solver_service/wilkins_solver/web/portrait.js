// An item's picture and link, shown with a guess.

import { readPicture } from "./api.js";
import { $, element } from "./dom.js";

let shown = null;

export async function drawPortrait({ pictures, links }, item) {
  if (item === shown) return;
  shown = item;
  const link = Object.hasOwn(links, item) && element("a", "", "Read about it");
  if (link) Object.assign(link, { href: links[item], target: "_blank", rel: "noopener noreferrer" });
  $("portrait").replaceChildren(link || "");
  // A game goes on without a picture that fails.
  const picture = pictures.includes(item) && (await readPicture(item).catch(() => null));
  if (!picture || shown !== item) return;
  const image = Object.assign(element("img"), { src: picture, alt: item });
  image.onload = () => URL.revokeObjectURL(image.src);
  $("portrait").prepend(image);
}
