// Pictures, with marks over them. The site draws few at once, so each screen asks for one at a time.
import { clamp } from "./camera.js";
import { html, svg } from "./dom.js";

const TRIES = 5;
const PACE_MS = 55; // A drag then stays under a public site's limit of 20 pictures a second.

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export async function loadPicture(url, isWanted = () => true) {
  for (let tried = 0; tried < TRIES && isWanted(); tried++) {
    if (tried) await pause(250 * 2 ** tried);
    const image = Object.assign(new Image(), { src: url, draggable: false, alt: "" });
    if (await new Promise((resolve) => Object.assign(image, { onload: () => resolve(true), onerror: () => resolve(false) }))) return image;
  }
  return null;
}

// Its element's data-state is loading, shown, blank or failed.
export class Screen {
  #element; #wanted; #busy; #url; #paced;
  #image = html("span");
  #message = html("p", { class: "message" });

  constructor(element, size) {
    this.#element = element;
    this.overlay = svg("svg", { viewBox: `0 0 ${size} ${size}`, "aria-hidden": "true" });
    element.append(this.#image, this.overlay, this.#message);
  }

  // `onShown` runs once this picture is the one on the screen, so that marks never lie over another.
  // Without a `url`, `alt` says why there is none.
  async show(url, alt, onShown = () => {}) {
    this.#wanted = { url, alt, onShown };
    if (this.#busy) return;
    this.#busy = true;
    let shown, state;
    while (shown !== this.#wanted) {
      if (this.#wanted.url !== this.#url) {
        this.#element.dataset.state = "loading";
        await this.#paced;
        this.#paced = pause(PACE_MS);
      }
      state = await this.#load((shown = this.#wanted));
    }
    this.#element.dataset.state = state;
    this.#busy = false;
  }

  async #load(wanted) {
    const { url, alt, onShown } = wanted;
    if (url !== this.#url) {
      const image = url && (await loadPicture(url, () => this.#wanted.url === url));
      if (url && !image) {
        const again = html("button", { class: "small", click: () => this.show(url, alt, onShown) }, "Try again");
        this.#message.replaceChildren("This picture could not be drawn.", again);
        return "failed";
      }
      this.#image.replaceWith((this.#image = image ? Object.assign(image, { alt }) : html("span")));
      this.#url = url;
    }
    this.#message.replaceChildren(url ? "" : alt);
    onShown();
    return url ? "shown" : "blank";
  }
}

// A model's marks can be anywhere.
const near = (pixel) => pixel.map((at) => clamp(at, -5000, 5000));

export function cross(pixel, kind = "", arm = 7) {
  const [x, y] = near(pixel);
  const d = `M${x - arm} ${y}h${2 * arm}M${x} ${y - arm}v${2 * arm}`;
  return svg("g", { class: `mark ${kind}`, "data-at": pixel }, svg("path", { d, class: "halo" }), svg("path", { d }));
}

export function ring(pixel, kind, r) {
  const [cx, cy] = near(pixel);
  return svg("g", { class: kind, "data-at": pixel }, svg("circle", { cx, cy, r, class: "halo" }), svg("circle", { cx, cy, r }));
}

export function line(pixels, kind) {
  const points = pixels.map(near).join(" ");
  return svg("g", { class: kind }, svg("polyline", { points, class: "halo" }), svg("polyline", { points }));
}

export function label(pixel, text, size) {
  const [x, y] = near(pixel);
  const onLeft = x > 0.7 * size;
  return svg("text", { x: x + (onLeft ? -12 : 12), y: y < 30 ? y + 20 : y - 9, "text-anchor": onLeft ? "end" : "start" }, text.slice(0, 40));
}
