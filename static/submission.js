const MAX_TRIES = 6;

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).value);
    button.textContent = "Copied";
  });
}

// The site draws a few pictures at a time, and turns the rest away for a moment.
for (const image of document.querySelectorAll(".rebuilt img")) {
  const source = image.src;
  let tries = 0;
  const retry = () => {
    if (++tries < MAX_TRIES) setTimeout(() => (image.src = `${source}?try=${tries}`), 500 * 2 ** tries);
    else image.parentElement.outerHTML = '<p class="note bad">This picture could not be drawn. Try again later.</p>';
  };
  image.addEventListener("error", retry);
  if (image.complete && image.currentSrc && !image.naturalWidth) retry();
}
