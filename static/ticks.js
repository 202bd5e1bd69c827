// Keeps the runs that are ticked for Compare while the reader pages, sorts and searches one board.
const MOST = 4;
const form = document.getElementById("compare");
const boxes = [...document.querySelectorAll(".pick input")];
const key = `ticks on ${form?.dataset.split}`;
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
let ticks; // names by id

function change(id, name) {
  if (name) ticks.set(id, name);
  else ticks.delete(id);
  show();
  sessionStorage.setItem(key, JSON.stringify([...ticks]));
}

function chip([id, name]) {
  const remove = make("button", { type: "button", className: "small", textContent: name, ariaLabel: `Untick ${name}` });
  remove.addEventListener("click", () => change(id));
  const item = make("li");
  item.append(make("input", { type: "hidden", name: "run", value: id }), remove);
  return item;
}

function show() {
  const list = form.querySelector("ul");
  list.replaceChildren(...[...ticks].map(chip));
  list.hidden = !ticks.size;
  form.querySelector("button").disabled = ticks.size < 2;
  for (const box of boxes) {
    box.checked = ticks.has(box.value);
    box.disabled = !box.checked && ticks.size >= MOST;
  }
}

function load() {
  ticks = new Map(JSON.parse(sessionStorage.getItem(key)));
  show();
}

if (form) {
  load();
  addEventListener("pageshow", load);
  for (const box of boxes) {
    box.removeAttribute("name"); // The list sends it instead.
    box.addEventListener("change", () => change(box.value, box.checked && box.closest("tr").querySelector(".run a").textContent));
  }
}
