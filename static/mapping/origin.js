// One object of an episode: how its position came about, and all its marks, worst first.
import { centimetres, html, percent, svg } from "./dom.js";
import { episode, fixes, frames, measure } from "./record.js";
import { cross, line, loadPicture, ring } from "./screen.js";

const MAX_MARKS = 100;
const WHY = { "too far": "rejected as too far from the start", refused: "in a call that was refused" };

const isSameCall = (a, b) => a.turn === b?.turn && a.call === b.call;

export class Origin {
  constructor(id) {
    Object.assign(this, { id }, episode.origins.find((origin) => origin.id === id));
    this.placed = episode.answer.placed.find((placed) => placed.id === id);
    this.submittedFix = this.source?.is_same ? fixes.find((fix) => isSameCall(fix, this.source)) : undefined;
    this.fixes = fixes.filter((fix) => fix.id === id || fix === this.submittedFix);
  }

  // Objects that the model worked on, and that have no position.
  static unplaced() {
    return episode.objects
      .map(({ id }) => new Origin(id))
      .filter((origin) => !origin.placed && (origin.rejected_by || origin.fixes.length))
      .map(({ id, rejected_by }) => ({ id, why: rejected_by ? "rejected" : "not submitted" }));
  }

  // A mark that several triangulations used is listed once, with the one that was submitted or else the last.
  get marks() {
    const found = new Map();
    for (const fix of this.fixes) {
      for (const mark of fix.marks) {
        const key = `${mark.frame} ${mark.pixel_xy}`;
        if (!found.get(key)?.isSubmitted) found.set(key, { ...mark, ...measure(fix, mark, this.id), fix, isSubmitted: fix === this.submittedFix });
      }
    }
    return [...found.values()].sort((a, b) => b.offPx - a.offPx || 0);
  }

  // The call that best explains the position, with the picture of its worst mark if it has marks.
  get start() {
    const call = this.submittedFix ?? this.set_by ?? this.rejected_by ?? this.fixes.at(-1);
    return call && { turn: call.turn, call: call.call, frame: this.marks.find((mark) => mark.fix === call)?.frame };
  }

  // Sentences, in which `link` makes a way to a call.
  story(link) {
    const { id, placed, set_by, source, rejected_by } = this;
    const told = [];
    if (!placed) told.push([this.fixes.length || rejected_by ? "It has no position, and scores 0." : "It was neither triangulated nor submitted."]);
    else if (!set_by) told.push(["No recorded call submitted the position that was scored."]);
    else {
      const set = ["Its position was submitted in ", link(set_by)];
      if (!source) told.push([...set, ", with no triangulation before it."]);
      else if (!source.is_same) {
        told.push([...set, `. Those numbers differ from every triangulation before it: the nearest, in `, link(source), `, is ${centimetres(source.gap_m)} away.`]);
      } else told.push([...set, ", from the triangulation in ", link(source), source.id === id ? "." : `, which was of ${source.id}.`]);
      const later = this.fixes.findLast((fix) => fix.point_m && (fix.turn - set_by.turn || fix.call - set_by.call) > 0);
      if (later) told.push(["It was triangulated again in ", link(later), ", which did not change its position."]);
    }
    if (rejected_by) told.push(["A position for it in ", link(rejected_by), ` was ${WHY[rejected_by.why]}.`]);
    return told.flatMap((sentence) => [...sentence, " "]);
  }
}

function tile({ frame, pixel_xy, centre, offPx, fix, isSubmitted }, onGo) {
  const side = episode.lens.size_px;
  const truth = centre ? [line([pixel_xy, centre], "gap"), ring(centre, "centre", 18)] : [];
  const picture = html("span", { class: "screen" }, svg("svg", { viewBox: `0 0 ${side} ${side}`, "aria-hidden": "true" }, ...truth, cross(pixel_xy, "", 18)));
  const use = isSubmitted ? html("span", { class: "tag" }, "submitted") : !fix.point_m && html("span", { class: "tag bad" }, "refused");
  const words = [html("strong", {}, centre ? `${offPx.toFixed(0)} px off` : "facing away"), " ", html("span", { class: "help" }, `turn ${fix.turn} `, use)];
  return html("li", {}, html("button", { click: () => onGo({ turn: fix.turn, call: fix.call, frame }) }, picture, ...words));
}

// `onGo` takes a turn, a call and perhaps a frame.
export async function showOrigin(section, origin, onGo) {
  const { placed, marks } = origin;
  const link = ({ turn, call }) => html("button", { class: "link", click: () => onGo({ turn, call }) }, `turn ${turn}`);
  const shown = marks.slice(0, MAX_MARKS);
  const tiles = shown.map((mark) => tile(mark, onGo));
  section.querySelector("h2").replaceChildren(origin.id, " ", html("span", { class: "help" }, placed && `IoU ${percent(placed.iou)} · ${centimetres(placed.error_m)} off`));
  section.querySelector(".story").replaceChildren(...origin.story(link));
  section.querySelector("ul").replaceChildren(...tiles);
  section.querySelector(".count").textContent = marks.length > MAX_MARKS ? `The worst ${MAX_MARKS} of its ${marks.length} marks` : marks.length ? "Its marks, worst first" : "";
  section.hidden = false;
  for (const [index, { frame }] of shown.entries()) {
    const { url } = frames.get(frame);
    if (url) tiles[index].querySelector(".screen").prepend((await loadPicture(url, () => tiles[index].isConnected)) ?? "");
  }
}
