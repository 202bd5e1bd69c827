// An answer against the truth: in 3D, as a reconstruction, and object by object.
import { centimetres, html, percent } from "./dom.js";
import { Screen } from "./screen.js";
import { cornersOf } from "./space.js";

export const extentOf = (objects) => objects.flatMap((object) => cornersOf(object.center_m, object.size_m));

// With a `focus`, which is an id as it was submitted, the rest fades.
export function paintAnswer(space, objects, answer, { focus, nameOf = String }) {
  const alpha = focus ? 0.25 : 0.55;
  const credited = new Set(answer.placed.map((placed) => placed.target));
  objects.forEach((object, index) => {
    space.box(object.center_m, object.size_m, "truth", { alpha, fill: 0.025 });
    if (!credited.has(index)) space.name(object.center_m, nameOf(object.id));
  });
  for (const placed of answer.placed) {
    const target = objects[placed.target];
    const lit = placed.id === focus;
    if (lit) space.box(target.center_m, target.size_m, "truth", { width: 2 });
    space.box(placed.center_m, objects[placed.box].size_m, "guess", lit ? { width: 2, fill: 0.15 } : { alpha, fill: alpha / 9 });
    space.line([placed.center_m, target.center_m], "bad", { alpha: lit ? 1 : alpha, width: 1.5 });
    space.name(placed.center_m, `${nameOf(placed.id)} · ${centimetres(placed.error_m)} off`, lit);
  }
}

function verdict({ iou }) {
  if (iou > 0.5) return html("span", { class: "tag good" }, "hit");
  return iou > 0 ? html("span", { class: "tag warn" }, "overlaps") : html("span", { class: "tag bad" }, "misses");
}

// `unplaced` are objects with no position that can be chosen all the same, each with `why` it has none.
export function listVerdicts(section, { objects, answer, scorer, unplaced = [], nameOf = String, onPick }) {
  const row = (id, ...rest) => html("li", {}, html("button", { click: () => onPick(id) }, html("strong", {}, nameOf(id)), ...rest));
  const rows = answer.placed.toSorted((a, b) => b.iou - a.iou || a.error_m - b.error_m).map((placed) => {
    const measures = html("span", { class: "help" }, `IoU ${percent(placed.iou)} · ${centimetres(placed.error_m)} off`);
    return row(placed.id, verdict(placed), measures);
  });
  rows.push(...unplaced.map(({ id, why }) => row(id, html("span", { class: "tag bad" }, why))));
  const credited = new Set(answer.placed.map((placed) => placed.target));
  const missed = Map.groupBy(objects.filter((_, index) => !credited.has(index)), (object) => object.group.replaceAll("_", " "));
  const names = [...missed].map(([group, members]) => (members.length > 1 ? `${group} × ${members.length}` : group)).sort();
  section.querySelector("ul").replaceChildren(...rows);
  section.querySelector("header .help").textContent = `A hit has an IoU above 50%, by the ${scorer} scorer.`;
  section.querySelector(".missed").textContent = names.length ? `Not submitted: ${names.join(", ")}.` : "Every object was submitted.";
}

// Returns a function that brings the picture up to date. Nothing is drawn while it is off the screen.
export function watchPair(section, urlOf) {
  const element = section.querySelector(".screen");
  if (!element) return () => {};
  const screen = new Screen(element, 1);
  const buttons = [...section.querySelectorAll("[data-view]")];
  let isVisible = false;
  const update = () => {
    const { view } = buttons.find((button) => button.ariaPressed === "true").dataset;
    if (isVisible) screen.show(urlOf(view), "The room on the left, and its reconstruction on the right");
  };
  for (const button of buttons) {
    button.addEventListener("click", () => {
      for (const other of buttons) other.ariaPressed = other === button;
      update();
    });
  }
  new IntersectionObserver((entries) => update((isVisible = entries.at(-1).isIntersecting)), { rootMargin: "100px" }).observe(element);
  return update;
}
