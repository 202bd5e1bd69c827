const { data, layout } = JSON.parse(document.getElementById("figure-data").textContent);
const { color, fontFamily } = getComputedStyle(document.body);
const clear = "rgba(0,0,0,0)";
Plotly.newPlot(
  "figure",
  data,
  { ...layout, font: { color, family: fontFamily }, paper_bgcolor: clear, plot_bgcolor: clear },
  { displayModeBar: false, responsive: true },
);
