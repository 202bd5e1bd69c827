// The 3D view: lines and boxes on a canvas, seen from a point that circles the room.
import { along, axes, clamp, dot, minus } from "./camera.js";

const TILT_DEG = -42;
const EYE_RADII = 4;
const HOVER_PX = 18;
const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => [1, 2, 4].map((bit) => (bits & bit ? 0.5 : -0.5)));
const FACES = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];

export const cornersOf = (center, size) => CORNERS.map((corner) => center.map((at, i) => at + corner[i] * size[i]));

export class Space {
  #canvas; #context; #points; #low; #high; #middle; #radius; #yaw; #axes; #style; #scale; #shift; #pointer; #above;
  #pitch = TILT_DEG;
  #zoom = 1;
  #paint = () => {};
  #named = [];

  // It frames `points`, and its floor is under the lowest of them.
  constructor(section, points, yaw) {
    [this.#low, this.#high] = [Math.min, Math.max].map((end) => [0, 1, 2].map((i) => end(...points.map((point) => point[i]))));
    this.#middle = this.#low.map((low, i) => (low + this.#high[i]) / 2);
    this.#radius = Math.max(1, Math.hypot(...minus(this.#high, this.#middle)));
    this.#points = points;
    this.#yaw = yaw;
    this.#canvas = section.querySelector("canvas");
    this.#context = this.#canvas.getContext("2d");
    this.#above = section.querySelector("[data-act=above]");
    this.#listen(section);
  }

  // `paint` is called, now and at each turn of the view, to use the methods below.
  show(paint) {
    this.#paint = paint;
    this.#draw();
  }

  line(points, colour, { width = 1, alpha = 1, dash = [], fill = 0 } = {}) {
    const context = this.#context;
    context.beginPath();
    let drawing = false;
    for (const pixel of points.map((point) => this.#project(point))) {
      if (pixel) context[drawing ? "lineTo" : "moveTo"](...pixel);
      drawing = Boolean(pixel);
    }
    context.strokeStyle = context.fillStyle = this.#colour(colour);
    Object.assign(context, { lineWidth: width, lineJoin: "round", globalAlpha: fill });
    if (fill) context.fill();
    context.globalAlpha = alpha;
    context.setLineDash(dash);
    context.stroke();
  }

  box(center, size, colour, options) {
    const corners = cornersOf(center, size);
    for (const face of FACES) this.line([...face, face[0]].map((i) => corners[i]), colour, options);
  }

  dot(point, colour, radius = 3) {
    const pixel = this.#project(point);
    if (!pixel) return;
    Object.assign(this.#context, { fillStyle: this.#colour(colour), globalAlpha: 1 }).beginPath();
    this.#context.arc(...pixel, radius, 0, 2 * Math.PI);
    this.#context.fill();
  }

  camera(lens, pose, colour, options) {
    const rim = [[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]].map((corner) => along(lens, pose, corner.map((at) => at * lens.size_px), 0.14 * this.#radius));
    for (let i = 0; i < 4; i++) this.line([pose, rim[i], rim[i + 1]], colour, options);
  }

  // Written when `always`, and else when the pointer is near.
  name(point, text, always = false) {
    const pixel = this.#project(point);
    if (pixel) this.#named.push({ pixel, text: text.slice(0, 60), always });
  }

  #colour(name) {
    return (this.#style.known[name] ??= this.#style.computed.getPropertyValue(`--${name}`));
  }

  #flatten(point) {
    const [ahead, left, up] = this.#axes.map((axis) => dot(axis, minus(point, this.#middle)));
    const depth = 1 + ahead / (EYE_RADII * this.#radius);
    return depth > 0.05 ? [-left / depth, -up / depth] : null;
  }

  #project(point) {
    return this.#flatten(point)?.map((at, i) => at * this.#scale + this.#shift[i]);
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    if (!width) return;
    Object.assign(this.#canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    this.#context.scale(devicePixelRatio, devicePixelRatio);
    this.#style = { computed: getComputedStyle(this.#canvas), known: {} };
    this.#axes = axes(this.#yaw, this.#pitch);
    const flat = this.#points.map((point) => this.#flatten(point));
    const [low, high] = [Math.min, Math.max].map((end) => [0, 1].map((i) => end(...flat.map((at) => at[i]))));
    this.#scale = 0.94 * this.#zoom * Math.min(width / Math.max(high[0] - low[0], 1), height / Math.max(high[1] - low[1], 1));
    this.#shift = [width, height].map((side, i) => side / 2 - (this.#scale * (low[i] + high[i])) / 2);
    this.#named = [];
    this.#drawFloor();
    this.#paint(this);
    this.#drawNames(width);
  }

  // Squares of one metre.
  #drawFloor() {
    const [x0, y0] = this.#low.map(Math.floor);
    const [x1, y1] = this.#high.map(Math.ceil);
    const z = this.#low[2];
    this.line([[x0, y0, z], [x1, y0, z], [x1, y1, z], [x0, y1, z]], "card", { fill: 0.7, alpha: 0 });
    for (let x = x0; x <= x1; x++) this.line([[x, y0, z], [x, y1, z]], "edge", { alpha: 0.25 });
    for (let y = y0; y <= y1; y++) this.line([[x0, y, z], [x1, y, z]], "edge", { alpha: 0.25 });
  }

  #drawNames(width) {
    const context = this.#context;
    const gap = ({ pixel }) => (this.#pointer ? Math.hypot(pixel[0] - this.#pointer[0], pixel[1] - this.#pointer[1]) : Infinity);
    const hovered = this.#named.filter((named) => gap(named) < HOVER_PX).sort((a, b) => gap(a) - gap(b));
    Object.assign(context, { globalAlpha: 1, font: `600 12px ${this.#style.computed.fontFamily}` });
    for (const { pixel, text } of [...this.#named.filter((named) => named.always), ...hovered.slice(0, 1)]) {
      const wide = context.measureText(text).width + 12;
      const [x, y] = [clamp(pixel[0] - wide / 2, 2, width - wide - 2), Math.max(pixel[1] - 34, 2)];
      context.beginPath();
      context.roundRect(x, y, wide, 20, 5);
      Object.assign(context, { fillStyle: this.#colour("text") }).fill();
      Object.assign(context, { fillStyle: this.#colour("card") }).fillText(text, x + 6, y + 14);
    }
  }

  #turn(yaw, pitch) {
    this.#yaw += yaw;
    this.#pitch = clamp(this.#pitch + pitch, -90, -2);
    this.#above.ariaPressed = this.#pitch === -90;
    this.#draw();
  }

  #listen(section) {
    const canvas = this.#canvas;
    new ResizeObserver(() => this.#draw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw());
    canvas.addEventListener("pointerdown", (event) => {
      if (!event.isPrimary) return;
      canvas.setPointerCapture(event.pointerId);
      this.#pointer = [event.offsetX, event.offsetY];
      this.#draw();
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!event.isPrimary) return;
      const before = this.#pointer;
      this.#pointer = [event.offsetX, event.offsetY];
      if (event.buttons === 1 && before) this.#turn(...before.map((at, i) => 0.4 * (at - this.#pointer[i])));
      else this.#draw();
    });
    canvas.addEventListener("pointerleave", () => {
      this.#pointer = null;
      this.#draw();
    });
    canvas.addEventListener("keydown", (event) => {
      const turn = { ArrowLeft: [10, 0], ArrowRight: [-10, 0], ArrowUp: [0, -8], ArrowDown: [0, 8] }[event.key];
      // After a drag the canvas has the focus, but the arrows should still be the page's.
      if (!turn || canvas.dataset.dragged) return;
      event.preventDefault();
      this.#turn(...turn);
    });
    canvas.addEventListener("pointerup", () => (canvas.dataset.dragged = "yes"));
    canvas.addEventListener("blur", () => delete canvas.dataset.dragged);
    section.querySelector(".segments").addEventListener("click", ({ target }) => {
      this.#zoom = clamp(this.#zoom * ({ in: 1.3, out: 1 / 1.3 }[target.dataset.act] ?? 1), 0.3, 6);
      this.#turn(0, target === this.#above ? (this.#pitch === -90 ? TILT_DEG + 90 : -90) : 0);
    });
  }
}
