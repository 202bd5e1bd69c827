// A mapping episode as the page was given it, and how far its marks are from the truth.
import { along, distance, pixelOf } from "./camera.js";

export const episode = JSON.parse(document.getElementById("episode").textContent);
export const frames = new Map(episode.frames.map((frame) => [frame.name, frame]));
export const fixes = episode.steps.flatMap((step, index) =>
  step.triangulations.map((fix) => ({ ...fix, turn: index + 1, marks: fix.marks.filter((mark) => frames.has(mark.frame)) })),
);
const { lens, objects } = episode;
const groups = new Map(objects.map((object) => [object.id, object.group]));

// Ids in a group are interchangeable, so marks are compared with the member that they are nearest to.
export function targetOf(fix, id = fix.id) {
  const miss = ({ center_m }) =>
    fix.marks.reduce((sum, mark) => {
      const { pose } = frames.get(mark.frame);
      const metres = distance(pose, center_m);
      return sum + distance(along(lens, pose, mark.pixel_xy, metres), center_m) / metres;
    }, 0);
  fix.targets ??= new Map();
  if (!fix.targets.has(id)) fix.targets.set(id, objects.filter((object) => object.group === groups.get(id)).sort((a, b) => miss(a) - miss(b))[0]);
  return fix.targets.get(id);
}

// Where the true centre is in a mark's picture, and how far off the mark is. With no centre in front of the camera, infinitely far.
export function measure(fix, mark, id = fix.id) {
  const target = targetOf(fix, id);
  const centre = target && pixelOf(lens, frames.get(mark.frame).pose, target.center_m);
  return { centre, offPx: centre ? Math.hypot(...centre.map((at, i) => at - mark.pixel_xy[i])) : Infinity };
}
