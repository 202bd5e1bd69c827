// Steps through an episode's turns. A track's script hears "turn" and "call" on `events`, and reads `now`.
const PLAY_MS = 1200;
const ADDRESS_MS = 150; // Browsers refuse more than a few changes of address a second.

const transport = document.querySelector(".transport");
const transcript = document.querySelector(".transcript");
const links = [...document.querySelectorAll(".turns a")];
const panels = new Map();
let loading, player, addressTimer;

export const events = new EventTarget();
export const now = { turn: links.findIndex((link) => link.ariaCurrent) + 1, call: null };

// `call` is the place, among the turn's calls, of one to open. The address keeps its query, which is the track's.
export function go(turn, call = null) {
  turn = Math.min(Math.max(turn, 1), links.length);
  if (turn === now.turn && call === null) return;
  Object.assign(now, { turn, call });
  markTurn();
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", links[now.turn - 1].href + location.search), ADDRESS_MS);
  events.dispatchEvent(new Event("turn"));
  showPanel();
}

// Keys belong to the page unless they belong to what has the focus.
export function isForPage(event) {
  const taken = event.defaultPrevented || event.target.matches("select, textarea, input:not([type=checkbox])");
  return !taken && !event.altKey && !event.ctrlKey && !event.metaKey;
}

function markTurn() {
  const focused = links.includes(document.activeElement);
  links.forEach((link, index) => {
    link.ariaCurrent = index + 1 === now.turn ? "step" : null;
    link.tabIndex = link.ariaCurrent ? 0 : -1;
  });
  if (focused) links[now.turn - 1].focus({ preventScroll: true });
  transport.querySelector("[role=status] strong").textContent = now.turn;
  for (const [rel, index] of [["prev", now.turn - 2], ["next", now.turn]]) {
    const link = transport.querySelector(`[rel=${rel}]`);
    link.href = (links[index] ?? links[now.turn - 1]).href;
    link.ariaDisabled = links[index] ? null : "true";
  }
}

async function panelOf(turn) {
  if (!panels.has(turn)) {
    const response = await fetch(`${links[turn - 1].href}panel/`);
    if (!response.ok) throw new Error(response.statusText);
    panels.set(turn, await response.text());
  }
  return panels.get(turn);
}

// One request at a time, so that a held key skips turns instead of queueing them.
async function showPanel() {
  if (loading) return;
  loading = true;
  transcript.ariaBusy = "true";
  let turn, html;
  while (turn !== now.turn) html = await panelOf((turn = now.turn)).catch(() => null);
  if (transcript.contains(document.activeElement)) transcript.focus({ preventScroll: true });
  transcript.innerHTML = html ?? `<p class="note bad">This turn could not be loaded. <a href="${links[turn - 1].href}">Try again</a>.</p>`;
  const call = transcript.querySelector(`[data-call="${now.call}"]`);
  if (call) call.open = true;
  transcript.scrollTop = call ? call.offsetTop - 60 : 0;
  transcript.ariaBusy = null;
  loading = false;
}

function setPlaying(playing) {
  clearInterval(player);
  player = playing && setInterval(advance, PLAY_MS);
  transport.querySelector(".autoplay").textContent = playing ? "Pause" : "Play";
  if (playing && now.turn === links.length) go(1);
}

function advance() {
  go(now.turn + 1);
  if (now.turn === links.length) setPlaying(false);
}

function jumpTo(turn) {
  setPlaying(false);
  go(turn);
}

function listen() {
  markTurn();
  const autoplay = transport.querySelector(".autoplay");
  autoplay.hidden = links.length < 2;
  autoplay.addEventListener("click", () => setPlaying(!player));
  transport.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    jumpTo(links.findIndex((other) => other.href === link.href) + 1);
  });
  const strip = transport.querySelector(".turns");
  strip.addEventListener("dragstart", (event) => event.preventDefault());
  strip.addEventListener("pointermove", (event) => {
    const { left, width } = strip.getBoundingClientRect();
    if (event.buttons === 1) jumpTo(Math.floor(((event.clientX - left) / width) * links.length) + 1);
  });
  document.addEventListener("keydown", (event) => {
    const turn = { ArrowLeft: now.turn - 1, ArrowRight: now.turn + 1, Home: 1, End: links.length }[event.key];
    if (turn === undefined || event.shiftKey || !isForPage(event)) return;
    event.preventDefault();
    jumpTo(turn);
  });
  transcript.addEventListener(
    "toggle",
    () => {
      const open = transcript.querySelector(".call[open]");
      const call = open && Number(open.dataset.call);
      if (call === now.call || transcript.ariaBusy) return;
      now.call = call;
      events.dispatchEvent(new Event("call"));
    },
    true,
  );
}

if (transport) listen();
