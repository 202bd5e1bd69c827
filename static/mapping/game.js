// A visitor's episode, as tool calls. The server keeps nothing: it is sent every reply each time.
import { distance, toCamera, toWorld, wrapped } from "./camera.js";

const SAME_PLACE_M = 0.05;
const TIMEOUT_MS = 30_000;

// The same deed may succeed if it is tried again.
export class PassingError extends Error {}

export class Game {
  constructor(rules) {
    this.rules = rules;
    this.state = JSON.parse(stored(() => sessionStorage.getItem(rules.key)) ?? "null") ?? this.#fresh();
  }

  #fresh() {
    return {
      replies: [],
      open: [], // the calls of the reply that is being written; a triangulation closes it
      frames: [this.rules.start],
      marks: {}, // by id: one or two of { frame, pixel }, in the order that they were made
      fixes: {}, // by id: the result of triangulating its marks
      submitted: {}, // by id: a point in the world
      outcome: null,
    };
  }

  #save() {
    stored(() => sessionStorage.setItem(this.rules.key, JSON.stringify(this.state)));
  }

  restart() {
    this.state = this.#fresh();
    this.#save();
  }

  marksOf(id) {
    return (this.state.marks[id] ?? []).map((mark) => ({ ...mark, pose: this.state.frames[mark.frame] }));
  }

  pointOf(fix) {
    return toWorld(this.rules.start, fix.xyz_m);
  }

  // Ids that have a point, which has not been submitted.
  get found() {
    return Object.keys(this.state.fixes).filter((id) => this.state.fixes[id]?.xyz_m && !this.state.fixes[id].submitted);
  }

  // The last reply is kept for finishing, so that the game never ends by itself.
  get triangulationsLeft() {
    return this.rules.max_turns - 1 - this.state.replies.length;
  }

  // The mark that a click from `pose` would be paired with: the first that was made from elsewhere.
  keptMark(id, pose) {
    return this.marksOf(id).find((mark) => distance(mark.pose, pose) > SAME_PLACE_M);
  }

  // An object has two marks. A click replaces the one from the same place, or else the later one.
  async mark(id, pose, pixel) {
    if (this.marksOf(id).some((mark) => String([mark.pose, mark.pixel]) === String([pose, pixel]))) return;
    if (this.triangulationsLeft < 1) throw new Error("The last reply is kept for finishing, so no more can be marked.");
    const kept = this.keptMark(id, pose);
    const marks = [...(kept ? [{ frame: kept.frame, pixel: kept.pixel }] : []), { frame: this.#frameAt(pose), pixel }];
    const observations = marks.map((mark) => ({ frame: `frame_${String(mark.frame).padStart(4, "0")}.png`, pixel_xy: mark.pixel }));
    this.state.fixes[id] = kept ? await this.#send("triangulate_observations", { id, observations }, { closes: true }) : undefined;
    this.state.marks[id] = marks;
    this.#save();
  }

  // No tool takes a position back, so the calls that submitted it are left out from now on.
  clear(id) {
    const { state } = this;
    const without = (calls) => calls.filter((call) => call.arguments.predictions?.[0].id !== id);
    Object.assign(state, { replies: state.replies.map(without), open: without(state.open) });
    for (const byId of [state.marks, state.fixes, state.submitted]) delete byId[id];
    this.#save();
  }

  async submit(id) {
    const fix = this.state.fixes[id];
    const { accepted } = await this.#send("submit_positions", { predictions: [{ id, xyz_m: fix.xyz_m }] });
    if (accepted) this.state.submitted[id] = this.pointOf(fix);
    this.state.fixes[id] = accepted ? { ...fix, submitted: true } : { error: "That point is too far from the start to be submitted." };
    this.#save();
  }

  async finish() {
    await this.#send("finish_mapping", {}, { closes: true });
    this.#save();
  }

  // Takes a picture from there, unless there is one.
  #frameAt(pose) {
    const { frames, open } = this.state;
    const known = frames.findIndex((other) => String(other) === String(pose));
    if (known >= 0) return known;
    if (frames.length >= this.rules.max_pictures) throw new Error(`All ${frames.length} pictures are taken. Go back to one, or finish.`);
    const [x, y, z] = toCamera(this.rules.start, pose);
    const last = frames.at(-1);
    open.push(
      { name: "set_camera_position", arguments: { x, y, z } },
      { name: "rotate_camera", arguments: { yaw_deg: wrapped(pose[3] - last[3]), pitch_deg: pose[4] - last[4] } },
      { name: "capture_image", arguments: {} },
    );
    return frames.push(pose) - 1;
  }

  async #send(name, given, { closes = false } = {}) {
    const reply = [...this.state.open, { name, arguments: given }];
    const replies = [...this.state.replies, reply];
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ replies }), signal: AbortSignal.timeout(TIMEOUT_MS) };
    const response = await fetch(this.rules.calls_url, request).catch(() => null);
    const answer = await response?.json().catch(() => null);
    if (answer?.detail && [400, 413].includes(response.status)) throw new Error(answer.detail);
    if (!response?.ok || !answer) throw new PassingError(`${answer?.detail ?? "The site did not answer."} Nothing is lost.`);
    // The site takes an open reply for a whole one, so only the outcome of a closed one counts.
    Object.assign(this.state, closes ? { replies, open: [], outcome: answer.outcome } : { open: reply });
    return answer.results.at(-1);
  }
}

// A browser may forbid storage. The game then lasts until the page is left.
function stored(use) {
  try {
    return use();
  } catch {
    return null;
  }
}
