// Shows the camera and the road from above at the current turn.
import { events, now } from "../episode.js";

const RETRY_MS = 1000;
const MAX_TRIES = 5;

const drive = document.querySelector(".drive");
const frames = [...(drive?.querySelectorAll(".camera figure") ?? [])];
const images = frames.map((frame) => frame.querySelector("img"));
const tried = new Set();
let loading;

function show() {
  if (!frames[now.turn - 1]) return;
  for (const part of drive.querySelectorAll("[data-turn]")) part.toggleAttribute("hidden", Number(part.dataset.turn) !== now.turn);
  const { view } = drive.querySelector(`.world [data-turn="${now.turn}"]`).dataset;
  drive.querySelector(".world").setAttribute("transform", view);
  loadPictures();
}

// This turn's picture and then the next, one at a time: the site draws few at once, and turns the rest away.
async function loadPictures() {
  if (loading) return;
  loading = true;
  const wanted = () => images.slice(now.turn - 1, now.turn + 1).find((image) => !tried.has(image));
  for (let image; (image = wanted()); tried.add(image)) {
    for (let tries = 0; tries < MAX_TRIES && !image.naturalWidth; tries++) {
      image.src = image.dataset.src ?? image.src;
      await image.decode().catch(() => new Promise((resolve) => setTimeout(resolve, RETRY_MS)));
    }
  }
  loading = false;
}

events.addEventListener("turn", show);
show();
