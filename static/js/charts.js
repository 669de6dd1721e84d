// Draws each figure.chart in the page's colours. A point's customdata is the page that it opens.

const charts = () => [...document.querySelectorAll("figure.chart")];

function colour(name) {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.color = `var(--${name})`;
  const value = getComputedStyle(probe).color;
  probe.remove();
  return value;
}

async function draw(chart) {
  const { data, layout } = JSON.parse(chart.querySelector("script").textContent);
  const [ink, card, line, edge] = ["ink", "card", "line", "edge"].map(colour);
  const axis = { gridcolor: line, zerolinecolor: edge, linecolor: edge };
  layout.template = {
    layout: {
      font: { color: ink, size: 12, family: getComputedStyle(document.body).fontFamily },
      paper_bgcolor: card,
      plot_bgcolor: card,
      hoverlabel: { bgcolor: card, bordercolor: edge, font: { color: ink }, align: "left" },
      xaxis: axis,
      yaxis: axis,
    },
  };
  for (const trace of data.filter((trace) => trace.meta === "ink")) {
    trace.marker = { ...trace.marker, color: ink };
  }
  const plot = chart.querySelector(".plot");
  await Plotly.react(plot, data, layout, { displayModeBar: false, responsive: true });
  if ("offline" in document.body.dataset || plot.isLinked) return;
  plot.isLinked = true;
  plot.on("plotly_click", ({ points: [point] }) => {
    if (point.customdata) location.assign(point.customdata);
  });
  plot.on("plotly_hover", ({ points: [point] }) => {
    plot.querySelector(".nsewdrag").style.cursor = point.customdata ? "pointer" : "";
  });
  plot.on("plotly_unhover", () => (plot.querySelector(".nsewdrag").style.cursor = ""));
}

let loading;

async function drawAll() {
  if (!charts().length) return;
  loading ??= window.Plotly ?? new Promise((onload) => {
    const src = charts()[0].dataset.plotly;
    document.head.append(Object.assign(document.createElement("script"), { src, onload }));
  });
  await loading;
  charts().forEach(draw);
}

document.addEventListener("click", ({ target }) => {
  const [format, chart] = [target.dataset?.save, target.closest(".chart")];
  if (!format || !chart) return;
  const options = { format, filename: chart.dataset.title, scale: format === "png" ? 2 : 1 };
  Plotly.downloadImage(chart.querySelector(".plot"), options);
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
document.addEventListener("refreshed", drawAll);
drawAll();
