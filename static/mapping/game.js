// A visitor's episode, as tool calls. The server keeps nothing: it is sent every reply each time.
import { distance, toCamera, toWorld, wrapped } from "./camera.js";

const SAME_PLACE_M = 0.05;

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
      marks: {}, // by id: { frame, pixel }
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

  // A second mark from the same place corrects the first.
  async mark(id, pose, pixel) {
    const frame = this.#frameAt(pose);
    const others = (this.state.marks[id] ?? []).filter((mark) => distance(this.state.frames[mark.frame], pose) > SAME_PLACE_M);
    const marks = [...others, { frame, pixel }];
    const observations = marks.map((mark) => ({ frame: `frame_${String(mark.frame).padStart(4, "0")}.png`, pixel_xy: mark.pixel }));
    this.state.fixes[id] = others.length ? await this.#send("triangulate_observations", { id, observations }, { closes: true }) : undefined;
    this.state.marks[id] = marks;
    this.#save();
  }

  clear(id) {
    delete this.state.marks[id];
    delete this.state.fixes[id];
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
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ replies }) };
    const response = await fetch(this.rules.calls_url, request).catch(() => null);
    const answer = await response?.json().catch(() => null);
    if (!response?.ok || !answer) throw new Error(answer?.detail ?? "The site did not answer. Nothing is lost: try that again.");
    Object.assign(this.state, closes ? { replies, open: [] } : { open: reply }, { outcome: answer.outcome });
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
