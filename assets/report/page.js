// Draws the report's plots. The tables and sentences are already in the page.
"use strict";

const STRETCHES = 700; // about one for every two pixels
const LABELS = 12; // with more changes than this in view, only hovering names them
const LINES = 40; // and with more than this, they lose their dotted lines
const FEWEST_MEANS = 100; // zoomed in further, the frames themselves are drawn
const CONFIG = { responsive: true, displaylogo: false, doubleClick: "autosize", modeBarButtons: [["zoom2d", "pan2d", "autoScale2d", "toImage"]] };

const element = (id) => document.getElementById(id);
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const unpack = (text, Type = Float32Array) => new Type(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);
const pick = (values, rows) => rows.map((row) => values[row]);
// Plotly reads tags in labels and %{...} in hover text; a name from a log must stay text.
const plain = (text) => text.replace(/[&<>%]/g, (letter) => `&#${letter.charCodeAt(0)};`);
const shorten = (text, length) => (text.length > length ? `${text.slice(0, length / 2)}…${text.slice(1 - length / 2)}` : text);

const data = JSON.parse(element("data").textContent);
const runs = data.runs.map((run) => ({
  ...run,
  label: plain(shorten(run.name, 60)),
  seconds: unpack(run.seconds, Float64Array),
  frame: unpack(run.frame, Float64Array),
  ms: unpack(run.ms),
  stages: run.stages.filter((stage) => stage.key !== "wait").map((stage) => ({ ...stage, ms: unpack(stage.ms) })),
  events: run.events.map(([, seconds, text]) => ({ seconds, text, colour: run.colour })),
}));
const runColour = (run) => colour(`run-${run.colour}`);
let zoom = null; // the seconds in view, shared by the two plots over time

/** The rows in view, in equal stretches, with one more on each side so that lines reach the edges. */
function stretchesInView(run) {
  const [from, to] = zoom ?? [-Infinity, Infinity];
  const first = Math.max(run.seconds.findLastIndex((time) => time < from), 0);
  const end = Math.min(run.seconds.findLastIndex((time) => time <= to) + 2, run.seconds.length);
  const size = Math.ceil((end - first) / STRETCHES);
  const stretches = [];
  for (let start = first; start < end; start += size) {
    let fastest = start, slowest = start;
    for (let row = start; row < Math.min(start + size, end); row++) {
      if (run.ms[row] < run.ms[fastest]) fastest = row;
      if (run.ms[row] > run.ms[slowest]) slowest = row;
    }
    stretches.push({ fastest, slowest });
  }
  return stretches;
}

/** Over a long time, the mean frame and stages of each stretch; otherwise null. */
function meansInView(run) {
  if (!run.means) return null;
  const [from, to] = timeAxis().range;
  const seconds = unpack(run.means.seconds);
  if (seconds.filter((time) => time >= from && time <= to).length < FEWEST_MEANS) return null;
  const rows = [...seconds.keys()].filter((row) => !(seconds[row + 1] < from || seconds[row - 1] > to));
  const line = { name: run.label, x: pick(seconds, rows), y: pick(unpack(run.means.ms), rows), mode: "lines", hovertemplate: "%{y:.3f} ms on average" };
  return { line, stage: (stage) => pick(unpack(run.means.stages[stage.key]), rows) };
}

function layout(xaxis, yaxis, more = {}) {
  const axis = { gridcolor: colour("line"), linecolor: colour("line"), zeroline: false, automargin: true, ticklabelstandoff: 6 };
  return {
    paper_bgcolor: colour("card"),
    plot_bgcolor: colour("card"),
    font: { family: getComputedStyle(document.body).fontFamily, color: colour("faint"), size: 12 },
    margin: { l: 64, r: 12, t: 26, b: 28 },
    showlegend: false,
    legend: { orientation: "h", traceorder: "normal", x: 0, y: -0.16, yanchor: "top", font: { color: colour("text") } },
    hoverlabel: { bgcolor: colour("card"), bordercolor: colour("line"), font: { color: colour("text") }, namelength: -1 },
    modebar: { bgcolor: colour("card"), color: colour("faint"), activecolor: colour("text") },
    xaxis: { ...axis, ...xaxis },
    yaxis: { ...axis, ...yaxis },
    ...more,
  };
}

function timeAxis() {
  const whole = [Math.min(...runs.map((run) => run.seconds[0] - run.ms[0] / 1000)), Math.max(...runs.map((run) => run.seconds.at(-1)))];
  return { ticksuffix: " s", hoverformat: ",.3f", exponentformat: "none", range: [...(zoom ?? whole)] };
}

/** Plotly's own ticks crowd at 7, 8, 9, 10 on a wide range, so that gets 1, 2, 5, 10. */
function logarithmicAxis(values) {
  const axis = { type: "log", ticksuffix: " ms", tickformat: ",~r" };
  if (Math.max(...values) < 5 * Math.min(...values)) return axis;
  const tickvals = [0.001, 0.01, 0.1, 1, 10, 100, 1e3, 1e4, 1e5].flatMap((power) => [power, 2 * power, 5 * power]);
  return { ...axis, tickvals, ticktext: tickvals.map((ms) => `${ms} ms`) };
}

function frameTimeAxis() {
  return element("logarithmic").checked ? logarithmicAxis(runs.flatMap((run) => [...unpack(run.percentiles)])) : { ticksuffix: " ms", rangemode: "tozero" };
}

/** The user's changes: a dotted line each, a marker to hover over, and a label where there is room. */
function marks(shownRuns) {
  const [from, to] = timeAxis().range;
  const events = shownRuns.flatMap((run) => run.events).filter((event) => event.seconds >= from && event.seconds <= to);
  events.sort((a, b) => a.seconds - b.seconds);
  const trace = {
    x: events.map((event) => event.seconds),
    y: events.map(() => 1),
    yaxis: "y2",
    mode: "markers",
    cliponaxis: false,
    showlegend: false,
    marker: { symbol: "triangle-down", size: 9, color: events.map(runColour) },
    hoverinfo: "text",
    hovertext: events.map((event) => plain(event.text)),
  };
  const shapes = (events.length > LINES ? [] : events).map((event) => ({
    type: "line", x0: event.seconds, x1: event.seconds, yref: "paper", y0: 0, y1: 1, opacity: 0.6, layer: "below",
    line: { color: runColour(event), width: 1, dash: "dot" },
  }));
  const annotations = (events.length > LABELS ? [] : events).map((event, index) => {
    const late = event.seconds > from + 0.85 * (to - from);
    return {
      x: event.seconds, yref: "paper", y: 1, yanchor: "top", yshift: -4 - 17 * (index % 3), showarrow: false,
      xanchor: late ? "right" : "left", xshift: late ? -3 : 3,
      text: plain(shorten(event.text, 40)), font: { size: 11, color: colour("text") }, bgcolor: `${colour("card")}cc`,
    };
  });
  return { trace, shapes, annotations, yaxis2: { overlaying: "y", range: [0, 1], visible: false, fixedrange: true } };
}

function frameTimeLine(run, rows) {
  return {
    name: run.label,
    x: pick(run.seconds, rows),
    y: pick(run.ms, rows),
    customdata: pick(run.frame, rows),
    mode: rows.length < 120 ? "lines+markers" : "lines",
    marker: { size: 4 },
    line: { color: runColour(run), width: 1.2 },
    hovertemplate: "%{y:.3f} ms, frame %{customdata}",
  };
}

function drawTimeline() {
  const traces = runs.flatMap((run, index) => {
    const rows = stretchesInView(run).flatMap(({ fastest, slowest }) => [...new Set([fastest, slowest])].sort((a, b) => a - b));
    const frames = { ...frameTimeLine(run, rows), uid: `frames${index}`, legendgroup: `${index}`, opacity: runs.length > 1 ? 0.85 : 1 };
    const means = meansInView(run);
    if (!means) return [frames];
    const mean = { ...means.line, uid: `mean${index}`, legendgroup: `${index}`, line: { color: runColour(run), width: 2 } };
    return [{ ...frames, opacity: 0.35, showlegend: false }, mean];
  });
  const { trace, ...marked } = marks(runs);
  const look = layout(timeAxis(), { ...frameTimeAxis(), fixedrange: true }, { ...marked, showlegend: runs.length > 1 });
  look.legend.uirevision = "kept"; // runs that were hidden stay hidden
  return Plotly.react("timeline", [...traces, trace], look, CONFIG);
}

function drawStages() {
  const run = runs[element("staged-run").value];
  if (!run) return null;
  const rows = stretchesInView(run).map(({ slowest }) => slowest);
  const means = meansInView(run);
  const frames = means?.line ?? frameTimeLine(run, rows);
  const traces = run.stages.map((stage) => ({
    name: stage.name,
    x: frames.x,
    y: means?.stage(stage) ?? pick(stage.ms, rows),
    stackgroup: "stages",
    mode: "lines",
    line: { width: 0, color: colour(stage.key) },
    fillcolor: `${colour(stage.key)}d9`,
    hovertemplate: "%{y:.3f} ms",
  }));
  const whole = { ...frames, name: means ? "mean frame" : "whole frame", line: { color: colour("text"), width: 0.8 } };
  const { trace, shapes, yaxis2 } = marks([run]);
  const yaxis = { ticksuffix: " ms", rangemode: "tozero", fixedrange: true };
  const look = layout(timeAxis(), yaxis, { shapes, yaxis2, showlegend: true, hovermode: "x unified" });
  return Plotly.react("stages", [...traces, whole, trace], look, CONFIG);
}

function drawPercentiles() {
  const traces = runs.map((run) => {
    const oneIn = Array.from(unpack(run.oneIn));
    return {
      name: run.label,
      x: oneIn,
      y: Array.from(unpack(run.percentiles)),
      customdata: oneIn.map((n) => (100 - 100 / n).toFixed(Math.max(Math.ceil(Math.log10(n)) - 1, 1))),
      mode: "lines",
      line: { color: runColour(run), width: 2 },
      hovertemplate: "%{customdata}% within %{y:.3f} ms",
    };
  });
  const tickvals = [1, 2, 10, 100, 1e3, 1e4, 1e5, 1e6];
  const ticktext = ["0", "50%", "90%", "99%", "99.9%", "99.99%", "99.999%", "99.9999%"];
  return Plotly.react("percentiles", traces, layout({ type: "log", tickvals, ticktext }, frameTimeAxis()), CONFIG);
}

function drawHistogram() {
  const edges = Array.from(unpack(runs[0].edges));
  const traces = runs.map((run) => ({
    name: run.label,
    x: edges,
    y: [...unpack(run.shares), 0],
    mode: "lines",
    line: { color: runColour(run), width: 1.4, shape: "hv" },
    fill: "tozeroy",
    fillcolor: `${runColour(run)}40`,
    hovertemplate: "%{y:.2f}% in the bin from %{x:.3f} ms",
  }));
  return Plotly.react("histogram", traces, layout(logarithmicAxis(edges), { ticksuffix: "%", rangemode: "tozero" }), CONFIG);
}

const drawAll = () => Promise.all([drawTimeline(), drawStages(), drawPercentiles(), drawHistogram()]);

/** Zooming either plot over time zooms both, and brings in the frames that were too close to draw. */
function followZoom(plot) {
  plot.on?.("plotly_relayout", (change) => {
    if (!Object.keys(change).some((key) => key.startsWith("xaxis."))) return;
    zoom = change["xaxis.autorange"] ? null : [...plot.layout.xaxis.range];
    drawTimeline();
    drawStages();
  });
}

async function start() {
  const chooser = element("staged-run");
  runs.forEach((run, index) => run.stages.length && chooser.add(new Option(run.name, index, false, index === data.firstRun)));
  chooser.hidden = runs.length < 2;
  element("stages-section").hidden = !chooser.length;
  element("thinned").hidden = !runs.some((run) => run.thinned || run.means);
  // One huge spike would flatten everything else on a linear scale.
  const typical = Math.min(...runs.map((run) => run.median));
  element("logarithmic").checked = runs.some((run) => run.ms.some((ms) => ms > 20 * typical));
  await drawAll();
  followZoom(element("timeline"));
  followZoom(element("stages"));
  chooser.onchange = drawStages;
  element("logarithmic").onchange = drawAll;
  matchMedia("(prefers-color-scheme: light)").onchange = drawAll;
}

start();
