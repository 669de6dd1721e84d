// Draws each plot of a figure.chart in the page's colours. A point's customdata is the page that it opens.

const plots = () => [...document.querySelectorAll("figure.chart .plot")];

function colour(name) {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.color = `var(--${name})`;
  const value = getComputedStyle(probe).color;
  probe.remove();
  return value;
}

async function draw(plot) {
  const { data, layout } = JSON.parse(plot.nextElementSibling.textContent);
  if (layout.meta?.roomy && plot.clientWidth > 700) layout.yaxis.ticktext = layout.meta.roomy;
  const [ink, card, line, edge] = ["ink", "card", "line", "edge"].map(colour);
  const axis = { gridcolor: line, zerolinecolor: edge, linecolor: edge, minor: { gridcolor: line } };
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
  if (!plots().length) return;
  loading ??= window.Plotly ?? new Promise((onload) => {
    const src = plots()[0].closest(".chart").dataset.plotly;
    document.head.append(Object.assign(document.createElement("script"), { src, onload }));
  });
  await loading;
  plots().forEach(draw);
}

// In the builder, a title goes with the factor or measure that it named, before the form is sent.
document.addEventListener("change", ({ target }) => {
  const title = target.closest("#builder")?.elements[`${target.name}_title`];
  if (title) title.value = "";
}, true);

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
matchMedia("(min-width: 800px)").addEventListener("change", drawAll);
document.addEventListener("refreshed", drawAll);
// A plot that was folded away did not know its width.
document.addEventListener("toggle", ({ target }) => {
  if (target.open) target.querySelectorAll(".js-plotly-plot").forEach((plot) => Plotly.Plots.resize(plot));
}, true);
drawAll();
