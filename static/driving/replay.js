// Shows the camera and the road from above at the current turn, and each turn's action in the strip of turns.
import { events, now } from "../replay.js";

const GLYPHS = {
  TURN_LEFT: "↖", TURN_RIGHT: "↗", SLOW_DOWN: "▽", BRAKE: "▼",
  KEEP_STRAIGHT: "↑", SPEED_UP: "⇈", BIG_LEFT: "←", BIG_RIGHT: "→",
};
const RETRY_MS = 1000;
const MAX_RETRIES = 5;

const drive = document.querySelector(".drive");
const frames = [...(drive?.querySelectorAll(".camera figure") ?? [])];

function show() {
  if (!frames[now.turn - 1]) return;
  for (const part of drive.querySelectorAll("[data-turn]")) part.toggleAttribute("hidden", Number(part.dataset.turn) !== now.turn);
  const { view } = drive.querySelector(`.world [data-turn="${now.turn}"]`).dataset;
  drive.querySelector(".world").setAttribute("transform", view);
  frames[now.turn]?.querySelector("img").setAttribute("loading", "eager");
}

// The site draws only a few pictures at once, and turns the rest away.
function retryWhenBusy(image) {
  let retries = 0;
  image.addEventListener("error", () => {
    if (retries++ < MAX_RETRIES) setTimeout(() => image.setAttribute("src", image.src), RETRY_MS);
  });
}

for (const [index, link] of document.querySelectorAll(".turns a").entries()) {
  if (!frames[index]) break;
  const { action, touches } = frames[index].dataset;
  link.textContent = GLYPHS[action] ?? "?";
  link.title = link.ariaLabel = `Turn ${index + 1}: ${action || "unreadable"}${touches === undefined ? "" : ", with a collision"}`;
  link.classList.toggle("touches", touches !== undefined);
}
for (const frame of frames) retryWhenBusy(frame.querySelector("img"));
events.addEventListener("turn", show);
show();
