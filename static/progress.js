const POLL_MS = 1500;
const DRAFT = "draft"; // in sessionStorage, for as long as a reload takes
const owner = document.getElementById("owner");
const edited = new Set();

async function refresh() {
  const { url, stage } = document.getElementById("state").dataset;
  if (!url) return;
  try {
    const response = await fetch(url + location.search);
    if (response.status === 404) return; // Its private link has been revoked.
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    if (fresh.getElementById("state").dataset.stage !== stage) {
      addEventListener("pagehide", keepDraft); // A new stage changes the rest of the page too.
      return location.assign(url.replace(/progress\/$/, ""));
    }
    for (const part of [...fresh.body.children]) swap(document.getElementById(part.id), part);
  } catch {
    // The site may be restarting. The run goes on, so keep asking.
  }
  setTimeout(refresh, POLL_MS);
}

function swap(shown, fresh) {
  if (fresh.isEqualNode(shown)) return;
  const { scrollTop = 0, scrollLeft = 0 } = shown.querySelector(".scroll") ?? {};
  shown.replaceWith(fresh);
  fresh.querySelector(".scroll")?.scrollTo(scrollLeft, scrollTop);
}

/** Carries what the owner is writing through the reload. That form holds no secret. */
function keepDraft() {
  const fields = [...edited].map(({ id, value, checked }) => ({ id, value, checked }));
  sessionStorage.setItem(DRAFT, JSON.stringify({ run: owner?.dataset.run, fields, focus: document.activeElement.id }));
}

function restoreDraft() {
  const draft = JSON.parse(sessionStorage.getItem(DRAFT));
  sessionStorage.removeItem(DRAFT);
  if (draft?.run !== owner.dataset.run) return;
  for (const { id, ...typed } of draft.fields) {
    const field = document.getElementById(id);
    if (!field) continue;
    edited.add(Object.assign(field, typed));
    owner.open = true;
    if (id === draft.focus) field.focus();
  }
}

setTimeout(refresh, POLL_MS);
if (owner) {
  owner.addEventListener("input", (event) => edited.add(event.target));
  restoreDraft();
}
