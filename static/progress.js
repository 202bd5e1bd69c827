const POLL_MS = 1500;
let typing = false;

async function refresh() {
  const { url, stage } = document.getElementById("state").dataset;
  if (!url) return;
  try {
    const response = await fetch(url + location.search);
    if (response.status === 404) return; // Its private link has been revoked.
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    // A new stage changes the rest of the page too, unless that would lose what the owner is writing.
    if (fresh.getElementById("state").dataset.stage !== stage && !typing) return location.assign(url.replace(/progress\/$/, ""));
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

setTimeout(refresh, POLL_MS);
document.getElementById("owner")?.addEventListener("input", () => (typing = true));
