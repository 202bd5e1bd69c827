// The page of the game: what to do next, the marks, the map and the score.
import { along, axes, clamp, distance, dot, isInside, lookingAt, minus, pixelOf, plus } from "./camera.js";
import { centimetres, fact, html, percent, svg } from "./dom.js";
import { Game, PassingError } from "./game.js";
import { extentOf, listVerdicts, paintAnswer, watchPair } from "./outcome.js";
import { cross, label, line, ring } from "./screen.js";
import { Space } from "./space.js";
import { Viewfinder } from "./viewfinder.js";

const FAR_ENOUGH_M = 0.25;
const LIKELY_DEPTH_M = 2.5;
const ASIDE_SHARE = 0.3; // of that depth
const FEW_LEFT = 10;

const rules = JSON.parse(document.getElementById("game").textContent);
const { lens, start } = rules;
const floor = start[2] - rules.height_m;
const game = new Game(rules);
const board = document.querySelector(".game");
const result = document.querySelector(".result");
const coach = board.querySelector(".coach");
const action = coach.querySelector("button");
const dialog = document.querySelector(".finishing");
const names = nameEntities();
const nameOf = (id) => names.get(id);
const isOneOfSeveral = (id) => / \d+$/.test(nameOf(id));
const phraseOf = (id) => (isOneOfSeveral(id) ? nameOf(id) : `the ${nameOf(id)}`);
const finder = new Viewfinder(board.querySelector(".viewer"), rules, { onShown: showView, onMark: mark, onEnter: () => action.click() });
const map = new Space(board.querySelector(".space"), outline(), rules.opening.pose[3] + 35);
let chosen = rules.opening.id, trouble, busy;

// "chair 1" and "chair 2", in the order of the alphabet.
function nameEntities() {
  const groups = [...Map.groupBy(rules.entities, (entity) => entity.group.replaceAll("_", " "))].sort(([a], [b]) => a.localeCompare(b));
  return new Map(groups.flatMap(([group, members]) => members.map(({ id }, i) => [id, members.length > 1 ? `${group} ${i + 1}` : group])));
}

// About where the room is.
function outline() {
  const reach = Math.max(rules.radius_m - distance(start, rules.middle_m), distance(start, rules.middle_m), 2);
  const rim = [0, 45, 90, 135, 180, 225, 270, 315].map((yaw) => plus(rules.middle_m.with(2, floor), axes(yaw, 0)[0], reach));
  return [...rim, ...rim.map((point) => point.with(2, start[2]))];
}

// The second click of a double click would land on whatever the first had put under the pointer.
const once = (handler) => (event) => void (event.detail < 2 && handler());

// One thing at a time, so that calls are sent in the order that they were made.
async function act(deed) {
  if (busy) return;
  [busy, trouble, coach.ariaBusy] = [true, null, "true"];
  try {
    await deed();
  } catch (error) {
    trouble = { message: error.message, retry: error instanceof PassingError && (() => act(deed)) };
  }
  [busy, coach.ariaBusy] = [false, null];
  show();
}

function mark(pixel) {
  const [id, pose] = [chosen, finder.shown];
  if (!pose) return;
  if (id in game.state.submitted) {
    trouble = { message: `You have submitted ${phraseOf(id)}. Choose the next object first, or clear this one.` };
    return showAdvice();
  }
  act(() => game.mark(id, pose, pixel));
}

// Sideways, and turning to keep the mark in view. At first towards the middle of the room, and then to the other side.
function stepAside() {
  const [{ pose, pixel }] = game.marksOf(chosen);
  const hasMoved = distance(pose, finder.pose) >= FAR_ENOUGH_M;
  const { id, aside } = rules.opening;
  if (aside && !hasMoved && chosen === id && distance(pose, start) < FAR_ENOUGH_M) return finder.glideTo(aside);
  const fall = pose[2] - along(lens, pose, pixel, 1)[2];
  const depth = clamp(fall > 0 ? (0.8 * (pose[2] - floor)) / fall : Infinity, 1, LIKELY_DEPTH_M);
  const aim = along(lens, pose, pixel, depth);
  const left = axes(lookingAt(pose, aim)[3], 0)[1];
  const side = Math.sign(dot(left, hasMoved ? minus(pose, finder.pose) : minus(rules.middle_m, pose))) || 1;
  finder.glideTo(lookingAt(plus(pose, left, side * ASIDE_SHARE * depth), aim));
}

// A kind of note, a heading, a line of help, and perhaps a button's words and its deed.
function nextStep() {
  const [id, name, marks, fix] = [chosen, phraseOf(chosen), game.marksOf(chosen), game.state.fixes[chosen]];
  const submit = () => act(() => game.submit(id));
  const correct = game.triangulationsLeft > 0 ? "Click to replace your last mark." : "";
  if (fix?.xyz_m && !fix.submitted) {
    if (fix.caution) return ["warn", "A point was found, with a caution", `${fix.caution} ${correct}`, "Submit anyway", submit];
    const rays = `Rays are ${fix.max_parallax_deg.toFixed(0)}° apart and pass ${centimetres(fix.ray_rms_m)} from it.`;
    return ["", `Found: ${Math.hypot(...fix.xyz_m).toFixed(2)} m from the start`, `${rays} ${correct}`, "Submit it", submit];
  }
  if (game.triangulationsLeft < 1) {
    return ["warn", `You have used ${rules.max_turns - 1} of ${rules.max_turns} replies`, "The last is for finishing.", "Finish and score", askToFinish];
  }
  if (fix?.submitted) {
    const ids = [...names.keys()];
    const next = [...ids.slice(ids.indexOf(id)), ...ids].find((other) => !(other in game.state.submitted));
    if (!next) return ["", "You have submitted every object", "Clear one to place it again.", "Finish and score", askToFinish];
    return ["", `You have submitted ${name}`, "Go on with another object, or finish whenever you like.", "Next object", () => choose(next)];
  }
  if (fix?.error) return ["bad", "No point was found", `${fix.error} ${correct}`];
  const search = isOneOfSeveral(id) ? "Any one that you have not marked yet will do." : "Or choose another object from the list.";
  if (!marks.length) return ["", `Step 1 of 3: click the middle of ${name}`, `Drag to look around. ${search}`];
  if (distance(marks[0].pose, finder.pose) < FAR_ENOUGH_M) return ["", "Step 2 of 3: look from another place", "One picture gives a direction, but no depth.", "Step aside", stepAside];
  return ["", `Step 3 of 3: click the middle of ${name} again`, "It is on the dashed line. Hidden? Try the other side.", "Other side", stepAside];
}

// Trouble takes the place of the words, and never takes the button away.
function advise() {
  const step = nextStep();
  return trouble ? ["bad", "That did not work", trouble.message, ...(trouble.retry ? ["Try again", trouble.retry] : step.slice(3))] : step;
}

function showAdvice() {
  const [kind, heading, help, verb, deed] = advise();
  coach.className = `coach note ${kind}`;
  for (const [element, text] of [[coach.querySelector("strong"), heading], [coach.querySelector("p"), help], [action, verb ?? ""]]) {
    if (element.textContent !== text) element.textContent = text; // or a screen reader would say it again
  }
  action.hidden = !verb;
  action.onclick = deed && once(() => deed(finder.focus()));
  const left = { triangulation: game.triangulationsLeft, picture: rules.max_pictures - game.state.frames.length };
  const few = Object.entries(left).filter(([, count]) => count <= FEW_LEFT).map(([what, count]) => `${count || "no"} ${what}${count === 1 ? "" : "s"}`);
  const warning = board.querySelector(".running-out");
  const text = few.length ? `You have ${few.join(" and ")} left.` : "";
  if (warning.textContent !== text) warning.textContent = text;
}

function showView() {
  const [pose, marks, fix] = [finder.shown, game.marksOf(chosen), game.state.fixes[chosen]];
  const shapes = [];
  const pin = (point, kind, radius, text) => {
    const pixel = pixelOf(lens, pose, point);
    if (isInside(lens, pixel)) shapes.push(ring(pixel, kind, radius), label(pixel, text, lens.size_px));
  };
  const isOpen = fix?.xyz_m && !fix.submitted;
  if (pose) {
    for (const each of fix?.submitted ? [] : marks) {
      const ray = Array.from({ length: 40 }, (_, i) => pixelOf(lens, pose, along(lens, each.pose, each.pixel, 0.3 * 1.1 ** i))).filter(Boolean);
      if (distance(each.pose, pose) <= 0.01 && ray.length) shapes.push(cross(ray.at(-1)));
      else if (each.frame === game.keptMark(chosen, pose)?.frame) shapes.push(line(ray, "ray"));
    }
    for (const [id, point] of Object.entries(game.state.submitted)) pin(point, "pin", 4, nameOf(id));
    if (isOpen) pin(game.pointOf(fix), "point", 10, `${nameOf(chosen)}?`);
  }
  finder.overlay.replaceChildren(...shapes);
  map.show(() => {
    paintJourney(map);
    for (const each of marks) map.line([each.pose, along(lens, each.pose, each.pixel, fix?.xyz_m ? distance(each.pose, game.pointOf(fix)) : rules.radius_m)], "ray", { width: 1.5 });
    for (const [id, point] of Object.entries(game.state.submitted)) paintPoint(point, "guess", id);
    if (isOpen) paintPoint(game.pointOf(fix), "ray", chosen);
    map.line([finder.pose, finder.pose.with(2, floor)], "soft", { alpha: 0.5 });
    map.camera(lens, finder.pose, "text", { width: 1.3, fill: 0.08 });
  });
  showAdvice();
}

function paintJourney(space) {
  space.line(game.state.frames, "soft", { dash: [3, 3] });
  for (const pose of game.state.frames) space.dot(pose, "soft", 2);
}

function paintPoint(point, colour, id) {
  map.line([point, point.with(2, floor)], colour, { alpha: 0.6 });
  map.dot(point, colour, 4.5);
  map.name(point, nameOf(id), id === chosen);
}

function showMarks() {
  const marks = game.marksOf(chosen);
  const pictures = marks.map(({ pose, pixel, frame }) => {
    const overlay = svg("svg", { viewBox: `0 0 ${lens.size_px} ${lens.size_px}`, "aria-hidden": "true" }, cross(pixel, "", 30));
    const picture = html("img", { src: finder.urlOf(pose), alt: "" });
    return html("button", { title: "Go back to this picture", click: () => finder.returnTo(pose, finder.focus()) }, picture, overlay, html("span", {}, `picture ${frame + 1}`));
  });
  const blanks = ["First mark", "Second mark"].slice(marks.length).map((text) => html("div", {}, text));
  board.querySelector(".marks .film").replaceChildren(...pictures, ...blanks);
  board.querySelector(".clear").hidden = !marks.length;
}

function show() {
  const { submitted, marks, frames, replies, outcome } = game.state;
  [board.hidden, result.hidden] = [Boolean(outcome), !outcome];
  if (outcome) return showResult(outcome);
  for (const input of board.querySelectorAll(".chips input")) {
    input.checked = input.value === chosen;
    input.parentElement.className = input.value in submitted ? "submitted" : input.value in marks ? "marked" : "";
  }
  const count = Object.keys(submitted).length;
  board.querySelector(".budgets").textContent = `${count} of ${names.size} submitted · ${frames.length} of ${rules.max_pictures} pictures · ${replies.length} of ${rules.max_turns} replies`;
  showMarks();
  showView();
}

let truthMap, updatePair;
function showResult({ objects, answer, scorer }) {
  const count = answer.placed.length;
  result.querySelector(".tiles").replaceChildren(
    fact("Mean IoU", percent(answer.mean_iou), `over all ${objects.length} objects, as models are ranked`),
    fact("On those submitted", count ? percent((answer.mean_iou * objects.length) / count) : "–", "how much each box overlaps the true one"),
    fact("Submitted", `${count} of ${objects.length}`, "each of the rest scores 0"),
    fact("Centre error", centimetres(answer.center_error_m), "the mean distance from the true centres"),
  );
  truthMap ??= new Space(result.querySelector(".space"), [start, ...extentOf(objects)], start[3]);
  const paint = (focus) => truthMap.show(() => paintJourney(truthMap, paintAnswer(truthMap, objects, answer, { focus, nameOf })));
  paint(count === 1 ? answer.placed[0].id : null);
  listVerdicts(result.querySelector(".verdicts"), { objects, answer, scorer, nameOf, onPick: paint });
  updatePair ??= watchPair(result.querySelector(".pair"), (view) => `${game.state.outcome?.reconstruction_url}&view=${view}`);
  result.querySelector("h2").focus({ preventScroll: true });
  scrollTo(0, 0);
}

// Finishing shows the truth, so it cannot be undone.
function askToFinish() {
  if (busy) return;
  const { found } = game;
  dialog.querySelector(".tally").textContent = `You have submitted ${Object.keys(game.state.submitted).length} of ${names.size} objects.`;
  dialog.querySelector(".found").textContent = found.length ? `Found, but not submitted: ${found.map(nameOf).join(", ")}.` : "";
  dialog.querySelector("[value=all]").hidden = !found.length;
  dialog.querySelector("[value=submitted]").textContent = found.length ? "Finish without" : "Finish";
  dialog.showModal();
}

// `what` is "all" that was found, what was "submitted", or "" to play on.
function finish(what) {
  dialog.close();
  if (!what) return;
  act(async () => {
    for (const id of what === "all" ? game.found : []) await game.submit(id);
    await game.finish();
  });
}

function begin() {
  finder.returnTo(game.state.frames.slice(1).at(-1) ?? rules.opening.pose);
  choose(chosen);
  finder.focus();
}

function choose(id) {
  [chosen, trouble] = [id, null];
  show();
  const chips = board.querySelector(".chips");
  chips.scrollLeft = chips.querySelector(":checked")?.parentElement.offsetLeft - chips.clientWidth / 3;
}

board.querySelector(".chips").append(...[...names].map(([id, name]) => html("label", {}, html("input", { type: "radio", name: "object", value: id, change: () => choose(id) }), name)));
// After a click or Enter the keys go back to the camera. Arrows stay in the list.
board.querySelector(".chips").addEventListener("pointerup", () => setTimeout(() => finder.focus()));
board.querySelector(".chips").addEventListener("keydown", (event) => event.key === "Enter" && finder.focus());
board.querySelector(".finish").addEventListener("click", askToFinish);
for (const button of dialog.querySelectorAll("button")) button.addEventListener("click", once(() => finish(button.value)));
board.querySelector(".clear").addEventListener("click", () => act(() => game.clear(chosen, finder.focus())));
result.querySelector(".again").addEventListener("click", () => begin(game.restart()));
begin();
