const form = document.getElementById("submit");
const fields = form.elements;
const estimate = document.getElementById("estimate");
const prompt = estimate.textContent;
const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD", maximumSignificantDigits: 2 });
const tokens = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 2 });
let asked = "";
let timer;

document.getElementById("preset").addEventListener("change", (event) => {
  const preset = event.target.selectedOptions[0].dataset;
  if (!preset.api) return;
  fields.api.value = preset.api;
  fields.base_url.value = preset.baseUrl;
  fields.max_pictures.value = preset.maxPictures;
});

function describe(result) {
  const size = `${tokens.format(result.input_tokens)} input and ${tokens.format(result.output_tokens)} output tokens`;
  if (result.cached_usd === null) {
    return `A run that uses its whole budget takes roughly ${size}. This model has no listed price: give your own below to see its cost.`;
  }
  const [cached, uncached] = [result.cached_usd, result.uncached_usd].map(dollars.format);
  const cost = cached === uncached ? cached : `${cached} with prompt caching and ${uncached} without`;
  return `A run that uses its whole budget costs roughly ${cost} (${size}). Long reasoning costs more.`;
}

async function showEstimate() {
  // The URL's query may hold a key, so it stays out of this request.
  const query = new URLSearchParams({ base_url: fields.base_url.value.trim().split("?")[0], model: fields.model.value });
  for (const name of ["max_pictures", "keep_pictures", "input_price", "output_price", "cached_input_price"]) {
    if (fields[name].value) query.set(name, fields[name].value);
  }
  const url = `/api/v1/splits/${fields.split.value}/estimate/?${query}`;
  if (url === asked) return;
  asked = url;
  const ready = fields.split.value && query.get("model") && /^https?:\/\/[^@]+$/.test(query.get("base_url"));
  const response = ready && (await fetch(url));
  const text = response && response.ok ? describe(await response.json()) : prompt;
  if (url === asked) estimate.textContent = text;
}

for (const kind of ["input", "change"]) {
  form.addEventListener(kind, () => {
    clearTimeout(timer);
    timer = setTimeout(showEstimate, 400);
  });
}
showEstimate();
