// The mapping track's side of an episode's page: the pictures with their marks, the 3D view and the answer so far.
import { events, go, isForPage, now } from "../episode.js";
import { along, distance, isInside, pixelOf } from "./camera.js";
import { centimetres, fact, html, percent } from "./dom.js";
import { Origin, showOrigin } from "./origin.js";
import { extentOf, listVerdicts, paintAnswer, watchPair } from "./outcome.js";
import { episode, fixes, frames, measure, targetOf } from "./record.js";
import { cross, label, line, loadPicture, ring, Screen } from "./screen.js";
import { Space } from "./space.js";

const MAX_LABELS = 8;
const REFUSED_RAY_M = 3;

const { lens, objects, steps } = episode;
const display = document.querySelector(".display");
const seen = display.querySelector(".seen");
const originPanel = display.querySelector(".origin");
const screen = seen && new Screen(seen.querySelector(".screen"), lens.size_px);
const space = new Space(display.querySelector(".space"), [episode.start, ...extentOf(objects)], episode.start[3]);
let film = [], filmDrawn = Promise.resolve(), frame, picked;

const fixesNow = () => fixes.filter((fix) => fix.turn === now.turn);
const openFix = () => fixesNow().find((fix) => fix.call === now.call);
const answeredAt = () => steps.slice(0, now.turn).findLastIndex((step) => step.answer) + 1;
const answerNow = () => (steps.length ? (steps[answeredAt() - 1]?.answer ?? { mean_iou: 0, center_error_m: null, placed: [] }) : episode.answer);
const updatePair = watchPair(display.querySelector(".pair"), (view) => {
  const query = new URLSearchParams({ turn: answeredAt(), view: view === "picture" ? frame.name : view });
  return `${episode.reconstruction_url}?${query}`;
});

// What this turn marked, was sent, or took. Failing those, the last picture before it.
function framesNow() {
  const roles = new Map();
  const add = (names, role) => names.forEach((name) => roles.has(name) || roles.set(name, role));
  const takenIn = (turn) => episode.frames.filter((taken) => taken.turn === turn).map((taken) => taken.name);
  add(fixesNow().flatMap((fix) => fix.marks.map((mark) => mark.frame)).sort(), "marked");
  add(takenIn(now.turn - 1), "seen");
  add(takenIn(now.turn), "taken");
  if (!roles.size) add([episode.frames.findLast((taken) => taken.turn < now.turn).name], "earlier");
  return [...roles].map(([name, role]) => ({ ...frames.get(name), role }));
}

function showFilm() {
  const mine = (film = framesNow());
  const buttons = film.map((each) => {
    const name = `${each.role} ${Number(each.name.match(/\d+/))}`;
    const picture = each.as_sent && html("img", { src: each.url, loading: "lazy", alt: "" });
    return (each.button = html("button", { click: () => showFrame(each) }, picture, html("span", {}, name)));
  });
  seen.querySelector(".film").replaceChildren(...buttons);
  filmDrawn = filmDrawn.then(async () => {
    for (const each of mine.filter(({ as_sent, url }) => url && !as_sent)) {
      each.button.prepend((await loadPicture(each.url, () => film === mine)) ?? "");
    }
  });
}

function showFrame(chosen) {
  frame = chosen;
  const strip = seen.querySelector(".film");
  const hadFocus = strip.contains(document.activeElement);
  for (const { button } of film) Object.assign(button, { ariaPressed: button === frame.button, tabIndex: button === frame.button ? 0 : -1 });
  if (hadFocus) frame.button.focus({ preventScroll: true });
  strip.scrollLeft = frame.button.offsetLeft - (strip.clientWidth - frame.button.offsetWidth) / 2;
  const alt = frame.url ? frame.name : "This picture is not stored, and the site cannot draw this split's look.";
  screen.show(frame.url, alt, () => drawMarks(chosen));
  paint();
  updatePair();
}

function drawMarks({ name, pose, turn, as_sent, url }) {
  const open = openFix();
  const here = fixes.filter((fix) => fix.turn <= now.turn).flatMap((fix) => fix.marks.filter((mark) => mark.frame === name).map((mark) => ({ fix, mark, at: mark.pixel_xy })));
  const isLit = ({ fix }) => (open ? fix === open : fix.turn === now.turn);
  const lit = here.filter(isLit);
  const centres = seen.querySelector("input").checked ? objects.map((object) => pixelOf(lens, pose, object.center_m)) : [];
  const shapes = [
    ...centres.filter((pixel) => isInside(lens, pixel)).map((pixel) => ring(pixel, "centre faint", 3.5)),
    ...here.filter((mark) => !isLit(mark)).map(({ at }) => cross(at, "faint", 5)),
  ];
  const gaps = [];
  for (const { fix, mark, at } of lit) {
    const { centre, offPx } = measure(fix, mark);
    if (centre) {
      shapes.push(line([at, centre], "gap"), ring(centre, "centre", 8));
      gaps.push(offPx);
    }
    shapes.push(cross(at));
    if (lit.length <= MAX_LABELS) shapes.push(label(at, fix.id, lens.size_px));
  }
  screen.overlay.replaceChildren(...shapes);
  const facts = [name, turn ? `taken in turn ${turn}` : "the opening picture", url && (as_sent ? "as sent" : "redrawn")];
  if (gaps.length) facts.push(`${gaps.length > 1 ? "marks average" : "the mark is"} ${(gaps.reduce((a, b) => a + b) / gaps.length).toFixed(0)} px off`);
  seen.querySelector(".caption").textContent = facts.filter(Boolean).join(" · ");
}

function paint() {
  const open = openFix();
  const path = [episode.start, ...steps.slice(0, now.turn).flatMap((step) => step.path)];
  const lit = open ? [open] : fixesNow();
  space.show(() => {
    paintAnswer(space, objects, answerNow(), { focus: open?.id ?? picked });
    space.line(path, "soft", { dash: [3, 3], alpha: open ? 0.35 : 0.8 });
    for (const taken of episode.frames) if (taken.turn <= now.turn) space.dot(taken.pose, "soft", 2);
    for (const fix of lit) {
      for (const mark of fix.marks) {
        const { pose } = frames.get(mark.frame);
        const end = along(lens, pose, mark.pixel_xy, fix.point_m ? distance(pose, fix.point_m) : REFUSED_RAY_M);
        space.line([pose, end], "ray", { width: lit.length > MAX_LABELS ? 1 : 1.5, alpha: lit.length > MAX_LABELS ? 0.45 : 1 });
      }
      if (!fix.point_m) continue;
      space.dot(fix.point_m, fix.cautioned ? "bad" : "ray");
      if (!answerNow().placed.some((placed) => placed.id === fix.id)) space.name(fix.point_m, fix.id, fix === open);
    }
    const target = open && targetOf(open);
    if (target) space.box(target.center_m, target.size_m, "truth", { width: 2 });
    space.camera(lens, frame?.pose ?? episode.start, "text", { width: 1.3, fill: 0.08 });
  });
}

function goTo({ turn, call, frame: name }) {
  go(turn, call);
  const wanted = film.find((each) => each.name === name);
  if (wanted) showFrame(wanted);
}

// The object stays chosen, and in the address, from turn to turn.
function pick(id, { keepsTurn = false } = {}) {
  picked = id;
  history.replaceState(null, "", `?${new URLSearchParams({ object: id })}`);
  if (originPanel) {
    const origin = new Origin(id);
    const start = origin.start ?? { turn: steps.length };
    if (!keepsTurn || start.turn === now.turn) goTo(start);
    showOrigin(originPanel, origin, (place) => {
      goTo(place);
      if (place.frame) seen.querySelector(".screen").scrollIntoView({ block: "nearest" });
    });
    originPanel.querySelector("h2").focus({ preventScroll: true });
  }
  paint();
  (originPanel ?? display.querySelector(".space")).scrollIntoView({ block: originPanel ? "start" : "nearest" });
}

function unpick() {
  [picked, originPanel.hidden] = [null, true];
  history.replaceState(null, "", location.pathname);
  paint();
}

function showAnswer() {
  const answer = answerNow();
  const isFinal = !steps.slice(now.turn).some((step) => step.answer);
  display.querySelector(".standing").replaceChildren(
    fact(isFinal ? "Mean IoU" : "Mean IoU so far", percent(answer.mean_iou)),
    fact("Submitted", `${answer.placed.length} of ${objects.length}`),
    fact("Centre error", centimetres(answer.center_error_m)),
  );
  for (const note of display.querySelectorAll(".so-far")) note.hidden = isFinal;
}

function showCall(fallback) {
  const marked = openFix()?.marks.map((mark) => mark.frame) ?? [];
  const taken = episode.frames.find((each) => each.turn === now.turn && each.call === now.call);
  const wanted = marked.includes(fallback.name) ? fallback.name : (marked[0] ?? taken?.name);
  showFrame(film.find((each) => each.name === wanted) ?? fallback);
}

function showTurn() {
  showAnswer();
  if (!seen) return paint();
  showFilm();
  showCall(film[0]);
}

for (const button of display.querySelectorAll(".so-far button")) button.addEventListener("click", () => go(steps.length));
events.addEventListener("turn", showTurn);
events.addEventListener("call", () => showCall(frame));
seen?.querySelector("input").addEventListener("change", () => showFrame(frame));
document.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!seen || !step || !event.shiftKey || !isForPage(event)) return;
  event.preventDefault();
  showFrame(film.at((film.indexOf(frame) + step) % film.length));
});
originPanel?.querySelector(".close").addEventListener("click", unpick);
listVerdicts(display.querySelector(".verdicts"), { ...episode, unplaced: Origin.unplaced(), onPick: pick });
showTurn();
const shared = new URLSearchParams(location.search).get("object");
if (objects.some(({ id }) => id === shared)) pick(shared, { keepsTurn: location.pathname.includes("/turns/") });
