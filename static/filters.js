// After Back, a browser shows controls as they were left, which is not what the page was filtered by.
// `autocomplete="off"` covers a page that is loaded again, and this one that was kept in memory.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const form of document.querySelectorAll("form.filters")) form.reset();
});
