// The visitor's camera, moved by keys, buttons and dragging.
import { axes, clamp, DEGREE, plus, wrapped } from "./camera.js";
import { Screen } from "./screen.js";

const TURN_DEG = 4;
const STEP_M = 0.12;
const BUTTON_TIMES = 3;
const FINE_TIMES = 1 / 8;
const DRAG_PX = 6;
const DOUBLE_CLICK_MS = 400;
const GLIDE_MS = 500;
// By place on the keyboard: steps forward, left and up, then turns left and up.
const MOVES = {
  KeyW: [1, 0, 0, 0, 0], KeyS: [-1, 0, 0, 0, 0], KeyA: [0, 1, 0, 0, 0], KeyD: [0, -1, 0, 0, 0], KeyE: [0, 0, 1, 0, 0], KeyQ: [0, 0, -1, 0, 0],
  ArrowLeft: [0, 0, 0, 1, 0], ArrowRight: [0, 0, 0, -1, 0], ArrowUp: [0, 0, 0, 0, 1], ArrowDown: [0, 0, 0, 0, -1],
};

export class Viewfinder {
  #rules; #element; #screen; #listeners; #glide;
  pose; // where the camera has been sent
  shown; // where the picture on the screen was taken, which is what a mark belongs to

  constructor(section, rules, listeners) {
    this.#rules = rules;
    this.#listeners = listeners;
    this.#element = section.querySelector(".screen");
    this.#screen = new Screen(this.#element, rules.lens.size_px);
    this.overlay = this.#screen.overlay;
    this.#listenToKeys(section);
    this.#listenToPointer();
  }

  urlOf([x, y, z, yaw_deg, pitch_deg]) {
    return `${this.#rules.view_url}?${new URLSearchParams({ x, y, z, yaw_deg: wrapped(yaw_deg), pitch_deg })}`;
  }

  focus() {
    this.#element.focus({ preventScroll: true });
  }

  // To exactly this pose, which is one that the camera has had.
  returnTo(pose) {
    cancelAnimationFrame(this.#glide);
    this.#element.ariaBusy = null;
    this.pose = pose;
    this.#screen.show(this.urlOf(pose), "", () => this.#listeners.onShown((this.shown = pose)));
  }

  #goTo([x, y, z, yaw, pitch]) {
    const { bound_m, max_pitch_deg } = this.#rules;
    const within = [x, y, z].map((at) => clamp(at, 0.01 - bound_m, bound_m - 0.01));
    this.returnTo([...within, wrapped(yaw), clamp(pitch, -max_pitch_deg, max_pitch_deg)].map((value) => Number(value.toFixed(3))));
  }

  glideTo(pose) {
    const [from, began] = [this.pose, performance.now()];
    const change = pose.map((value, i) => (i === 3 ? wrapped(value - from[i]) : value - from[i]));
    const step = () => {
      const share = matchMedia("(prefers-reduced-motion)").matches ? 1 : Math.min((performance.now() - began) / GLIDE_MS, 1);
      this.#goTo(from.map((value, i) => value + change[i] * share * (2 - share)));
      if (share === 1) return;
      this.#glide = requestAnimationFrame(step);
      this.#element.ariaBusy = "true";
    };
    step();
  }

  #move(move, times) {
    const position = axes(this.pose[3], 0).reduce((sum, axis, i) => plus(sum, axis, move[i] * times * STEP_M), this.pose);
    this.#goTo([...position, this.pose[3] + move[3] * times * TURN_DEG, this.pose[4] + move[4] * times * TURN_DEG]);
  }

  #listenToKeys(section) {
    for (const button of section.querySelectorAll("[data-key]")) {
      button.addEventListener("click", () => this.#move(MOVES[button.dataset.key], BUTTON_TIMES));
    }
    section.querySelector(".home").addEventListener("click", () => this.returnTo(this.#rules.opening.pose));
    section.addEventListener("keydown", (event) => {
      if (event.altKey || event.ctrlKey || event.metaKey) return;
      const onScreen = event.target === this.#element;
      const middle = this.#rules.lens.size_px / 2;
      if (event.code in MOVES) this.#move(MOVES[event.code], event.shiftKey ? FINE_TIMES : 1);
      else if (onScreen && event.code === "Space") this.#listeners.onMark([middle, middle]);
      else if (onScreen && event.key === "Enter") event.repeat || this.#listeners.onEnter();
      else return;
      event.preventDefault();
      this.#element.classList.add("keyed");
    });
  }

  #listenToPointer() {
    const element = this.#element;
    const { size_px, focal_px } = this.#rules.lens;
    let press, last;
    element.addEventListener("pointerdown", (event) => {
      press = null; // A second finger makes a pinch, which neither marks nor turns.
      if (event.button || !event.isPrimary || event.target.closest("button")) return;
      element.setPointerCapture(event.pointerId);
      element.classList.remove("keyed");
      press = { x: event.clientX, y: event.clientY, pose: this.pose, ms: event.timeStamp };
    });
    element.addEventListener("pointermove", (event) => {
      if (!press || !event.isPrimary) return;
      const dragged = [event.clientX - press.x, event.clientY - press.y];
      if (!(press.isDrag ||= Math.hypot(...dragged) > DRAG_PX)) return;
      const [yaw, pitch] = dragged.map((px) => (px * size_px) / element.clientWidth / focal_px / DEGREE);
      this.#goTo([...press.pose.slice(0, 3), press.pose[3] + yaw, press.pose[4] + pitch]);
    });
    element.addEventListener("pointerup", (event) => {
      const { left, top, width } = element.getBoundingClientRect();
      const pixel = [event.clientX - left, event.clientY - top].map((px) => Number(clamp((px * size_px) / width, 0, size_px - 0.1).toFixed(1)));
      if (!press) return;
      // The advice above may grow between the clicks of a double click, and move the picture.
      const isRepeat = last?.pose === press.pose && press.ms - last.ms < DOUBLE_CLICK_MS && Math.hypot(press.x - last.x, press.y - last.y) < DRAG_PX;
      if (!press.isDrag && !isRepeat) this.#listeners.onMark(pixel);
      [last, press] = [press, null];
    });
    element.addEventListener("pointercancel", () => (press = null));
  }
}
