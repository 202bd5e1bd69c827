const POLL_MS = 1500;

async function refresh() {
  const shown = document.getElementById("progress");
  if (!shown.dataset.url) return;
  try {
    const response = await fetch(shown.dataset.url);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("progress");
    // A new status brings other buttons, which are outside this part of the page.
    if (fresh.dataset.status !== shown.dataset.status) return location.assign(shown.dataset.url.replace(/progress\/$/, ""));
    if (!fresh.isEqualNode(shown)) shown.replaceWith(fresh);
  } catch {
    // The site may be restarting. The run goes on, so keep asking.
  }
  setTimeout(refresh, POLL_MS);
}

setTimeout(refresh, POLL_MS);

for (const button of document.querySelectorAll("[data-confirm]")) {
  button.addEventListener("click", (event) => confirm(button.dataset.confirm) || event.preventDefault());
}
