// Draws each _figure.html as it nears the screen. Its data-state is loading, drawn, empty or failed.
const scheme = matchMedia("(prefers-color-scheme: dark)");
const specs = new Map();
let plotly;

export function loadPlotly(src) {
  plotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src, onload: () => resolve(window.Plotly) });
    script.onerror = () => {
      plotly = undefined;
      reject(new Error("Plotly did not load"));
    };
    document.head.append(script);
  });
  return plotly;
}

// The page's colours and type, as a Plotly template. Whatever a figure sets itself wins.
export function theme() {
  const style = getComputedStyle(document.body);
  const [text, soft, line, card] = ["text", "soft", "line", "card"].map((name) => style.getPropertyValue(`--${name}`).trim());
  const axis = { gridcolor: line, linecolor: line, zerolinecolor: soft, zeroline: false, automargin: true, fixedrange: true, title: { standoff: 10 } };
  const errors = { error_x: { color: text }, error_y: { color: text } };
  return {
    data: { bar: [errors], scatter: [errors] },
    layout: {
      font: { color: soft, family: style.fontFamily, size: 12 },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      margin: { t: 12, r: 12, b: 12, l: 12, pad: 4 },
      xaxis: axis,
      yaxis: axis,
      dragmode: false,
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", font: { color: text } },
      hoverlabel: { bgcolor: card, bordercolor: soft, font: { color: text, family: style.fontFamily }, namelength: -1, align: "left" },
    },
  };
}

function show(figure, state, words = "") {
  const message = figure.querySelector(".message");
  figure.dataset.state = state;
  message.querySelector("span").textContent = words;
  message.querySelector("button").hidden = state !== "failed";
  message.hidden = state === "drawn";
  figure.querySelector(".plot").hidden = figure.querySelector("details").hidden = state !== "drawn";
}

function tableOf({ columns, rows }) {
  const table = document.createElement("table");
  const add = (section, cells, tag) =>
    section.insertRow().append(
      ...cells.map((cell, index) => Object.assign(document.createElement(tag), { textContent: cell ?? "–", className: index ? "" : "text" })),
    );
  add(table.createTHead(), columns, "th");
  const body = table.createTBody();
  for (const row of rows) add(body, row, "td");
  return table;
}

function draw(figure) {
  const { data, layout } = structuredClone(specs.get(figure));
  const plot = figure.querySelector(".plot");
  // Plotly follows its box only in the directions that the layout leaves open.
  if (layout.height) plot.style.height = `${layout.height}px`;
  delete layout.height;
  return window.Plotly.newPlot(plot, data, { ...layout, template: theme() }, { displayModeBar: false, responsive: true });
}

async function load(figure) {
  show(figure, "loading", "Loading the figure…");
  try {
    const response = await fetch(figure.dataset.url);
    if (!response.ok) throw new Error(response.statusText);
    const spec = await response.json();
    if (!spec.data.length) return show(figure, "empty", spec.alt);
    await loadPlotly(figure.dataset.plotly);
    specs.set(figure, spec);
    figure.querySelector(".plot").ariaLabel = spec.alt;
    figure.querySelector("details .scroll").replaceChildren(tableOf(spec.table));
    show(figure, "drawn");
    await draw(figure);
  } catch {
    show(figure, "failed", "This figure could not be loaded.");
  }
}

const nearScreen = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      nearScreen.unobserve(target);
      load(target);
    }
  },
  { rootMargin: "400px" },
);

for (const figure of document.querySelectorAll(".figure[data-url]")) {
  show(figure, "loading", "Loading the figure…");
  figure.querySelector(".message button").addEventListener("click", () => load(figure));
  nearScreen.observe(figure);
}
scheme.addEventListener("change", () => specs.forEach((_, figure) => draw(figure)));
