// Adds search, sorting, tooltips and the ECharts views to a page that is complete without them.
// Names come from untrusted objects, so text only ever enters the page as textContent.
"use strict";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Search and sorting

function addSearch() {
  const overview = document.getElementById("overview");
  const rows = [...overview.querySelectorAll(".listing tbody tr")];
  if (rows.length === 0) return;
  const input = element("input", { type: "search", placeholder: "Search names, objects, verdicts and rules", ariaLabel: "Search" });
  const status = element("span", { className: "hint", role: "status" });
  overview.querySelector(".card").before(element("p", { className: "search" }, input, status));

  let texts;
  input.addEventListener("input", () => {
    texts ??= rows.map(row => `${row.cells[0].textContent} ${row.cells[1].textContent}`.toLowerCase());
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    rows.forEach((row, i) => { row.hidden = !words.every(word => texts[i].includes(word)); });
    status.textContent = words.length ? `${rows.filter(row => !row.hidden).length} of ${rows.length} match` : "";
  });
}

function sortKey(cell, numeric) {
  if (!numeric) return cell.textContent;
  const number = parseInt(cell.dataset.key ?? cell.textContent.replace("−", "-").replace(/[≥≤]/, ""), 10);
  return Number.isNaN(number) ? Number.MAX_SAFE_INTEGER : number;
}

function addSorting(heading) {
  const numeric = heading.dataset.sort === "number";
  const compare = numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  const button = element("button", { type: "button" }, ...heading.childNodes);
  heading.append(button);
  button.addEventListener("click", () => {
    const descending = heading.ariaSort ? heading.ariaSort === "ascending" : numeric;
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = descending ? "descending" : "ascending";
    const body = heading.closest("table").tBodies[0];
    const keyed = [...body.rows].map(row => ({ row, key: sortKey(row.cells[heading.cellIndex], numeric) }));
    keyed.sort((a, b) => (descending ? -1 : 1) * compare(a.key, b.key));
    body.replaceChildren();
    for (const { row } of keyed) body.append(row);
  });
}

// Pointing

const tip = element("div", { id: "tip", role: "tooltip", hidden: true });

function showTip(text, { clientX, clientY }) {
  tip.hidden = !text;
  if (!text) return;
  Object.assign(tip.style, { left: 0, top: 0 });
  tip.textContent = text;
  const { width, height } = tip.getBoundingClientRect();
  tip.style.left = `${Math.max(4, Math.min(clientX + 14, innerWidth - width - 20))}px`;
  tip.style.top = `${clientY + height + 24 < innerHeight ? clientY + 16 : Math.max(4, clientY - height - 12)}px`;
}

function hideTip() { tip.hidden = true; }

// tipOf takes over a shape's title, which the browser would otherwise show as well.
function tipOf(shape) {
  const title = shape.querySelector(":scope > title");
  if (title) {
    shape.ariaLabel = title.textContent;
    title.remove();
  }
  return shape.ariaLabel;
}

const bandsOf = area => [...area.querySelectorAll(".bands path")];
const groupsOf = area => [...area.querySelector(".bands").children];
const rowsOf = area => [...area.querySelectorAll("tr.band")];
let lit = [];

// rowOf returns a band's row of the table. Rows and groups of bands are in the same order.
function rowOf(band) {
  const area = band.closest(".area");
  return rowsOf(area)[groupsOf(area).indexOf(band.parentNode)];
}

// light marks a band, its copies and their row, which it brings into view if the table scrolls.
function light(band) {
  for (const one of lit) one.classList.remove("lit");
  const row = band && rowOf(band), table = band && row.closest(".scroll");
  lit = band ? [band.closest(".bands"), band.parentNode, row] : [];
  for (const one of lit) one.classList.add("lit");
  if (!row || table.matches(":hover")) return;
  const top = row.offsetTop - table.scrollTop;
  if (top < row.offsetHeight || top > table.clientHeight - row.offsetHeight) table.scrollTop += top - table.clientHeight / 2;
}

function point(event) {
  if (event.target.closest(".interactive")) return;
  const area = event.target.closest(".area");
  const row = event.target.closest("tr.band");
  let shape = row ? groupsOf(area)[rowsOf(area).indexOf(row)].firstChild : event.target;
  light(shape.matches(".bands path") && shape);
  while (shape instanceof SVGElement && !tipOf(shape)) shape = shape.parentNode;
  const text = shape instanceof SVGElement && tipOf(shape);
  showTip(row && shape.nextSibling ? `${text}\n(the first of ${shape.parentNode.childElementCount})` : text, event);
}

// ECharts

const source = document.getElementById("echarts-source")?.dataset;
const theme = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const jsonIn = holder => JSON.parse(holder.querySelector("script").textContent);
const baseOptions = name => JSON.parse(document.getElementById("chart-options").textContent)[name];
const ready = () => Boolean(window.echarts);

function loadECharts() {
  if (ready()) return Promise.resolve();
  return new Promise((onload, onerror) => {
    document.head.append(element("script", { crossOrigin: "anonymous", integrity: source.integrity, src: source.src, onload, onerror }));
  });
}

// controls returns a button that runs action, and says beforehand if that needs a download.
function controls(label, action) {
  const button = element("button", { type: "button", className: "action" }, label);
  const note = element("span", { className: "hint", role: "status" });
  if (!ready()) {
    note.textContent = `Loads ECharts ${source.version} from ${new URL(source.src).host}.`;
    note.classList.add("download");
  }
  button.addEventListener("click", () => loadECharts().then(() => {
    for (const other of document.querySelectorAll(".download")) other.textContent = "";
    action(button, note);
  }, () => {
    note.textContent = "ECharts could not be loaded, or did not match its hash. A build made after “go generate” has it built in.";
  }));
  return element("p", { className: "controls" }, button, note);
}

// draw keeps a chart in step with the size of its holder and with the colour scheme.
function draw(holder, options, tipFor) {
  const chart = echarts.init(holder, null, { renderer: "svg" });
  chart.setOption(options());
  chart.on("mousemove", item => showTip(tipFor(item), item.event.event));
  chart.on("mouseout", hideTip);
  new ResizeObserver(() => holder.clientWidth && chart.resize()).observe(holder);
  matchMedia("screen and (prefers-color-scheme: dark)").addEventListener("change", () => chart.setOption(options(), true));
}

function occupancyOptions(area) {
  const { instructions, low, high, bands } = jsonIn(area);
  const rows = rowsOf(area);
  const options = baseOptions("occupancy");
  const font = `12px ${theme("mono")}`, ink = theme("ink"), edge = theme("card");
  const looks = groupsOf(area).flatMap((group, i) => {
    const fill = theme(rows[i].cells[2].className);
    return [...group.children].map(band => ({
      name: tipOf(band).split("\n")[0].replace(/ ×\d+, merged$/, ""),
      style: { fill, stroke: edge, lineWidth: 0.5, opacity: Number(band.getAttribute("opacity") ?? 1) },
    }));
  });

  const series = options.series[0];
  series.progressive = 0;
  series.data = bands.flatMap(([offset, size, ...live], band) => {
    if (live.length === 0) live = [0, instructions];
    const items = [];
    for (let i = 0, end = 0; i < live.length; i += 2) {
      const start = end + live[i];
      end = start + live[i + 1];
      items.push([start, end, offset, offset + size, band]);
    }
    return items;
  });
  series.renderItem = ({ coordSys }, api) => {
    const [left, top] = api.coord([api.value(0), api.value(3)]);
    const [right, bottom] = api.coord([api.value(1), api.value(2)]);
    const shape = echarts.graphic.clipRectByRect({ x: left, y: top, width: Math.max(1.5, right - left), height: bottom - top }, coordSys);
    if (!shape) return null;
    const { name, style } = looks[api.value(4)];
    const text = shape.width > 28 && shape.height > 11 ? name : "";
    return {
      type: "rect", shape, style, textConfig: { position: "insideLeft" },
      textContent: { style: { text, font, fill: ink, width: shape.width - 8, overflow: "truncate", ellipsis: "…" } },
    };
  };

  const axis = { axisLabel: { color: theme("muted") }, axisLine: { show: false }, axisTick: { show: false }, splitLine: { lineStyle: { color: theme("line") } } };
  Object.assign(options.xAxis[0], axis, { max: instructions });
  Object.assign(options.yAxis[0], axis, { min: low, max: high });
  for (const zoom of options.dataZoom) {
    Object.assign(zoom, { showDataShadow: false, showDetail: false, brushSelect: false, borderColor: theme("line") });
  }
  return options;
}

function addZoom(area) {
  const figure = area.querySelector("figure");
  const holder = element("div", { className: "interactive" });
  figure.append(holder, controls("Zoom", (button, note) => {
    const zoomed = figure.classList.toggle("zoomed");
    button.textContent = zoomed ? "Whole function" : "Zoom";
    note.textContent = zoomed ? "Scroll to zoom and drag to pan, or use the sliders. This chart is to scale." : "";
    if (holder.hasChildNodes()) return;
    draw(holder, () => occupancyOptions(area), ({ value }) => {
      const band = bandsOf(area)[value[4]];
      light(band);
      return tipOf(band);
    });
  }));
}

function treemapOptions(card) {
  const options = baseOptions("treemap");
  const font = { fontFamily: theme("mono"), fontSize: 12 };
  const paint = node => {
    const neutral = node.children || node.kind === "padding" || node.kind === "rounding";
    node.label = { color: theme(neutral ? "text" : "ink") };
    node.itemStyle = node.children
      ? { color: theme("line"), borderColor: theme(node.depth % 2 ? "card" : "line"), borderWidth: 3, gapWidth: 2 }
      : { color: theme(node.kind) };
    node.children?.forEach(child => paint(Object.assign(child, { depth: node.depth + 1 })));
    return node;
  };
  const crumb = { color: theme("line"), textStyle: { color: theme("text"), ...font } };
  const series = options.series[0];
  Object.assign(series, {
    name: card.closest(".view").querySelector("h1 code").textContent,
    data: jsonIn(card).map(node => paint({ ...node, depth: 0 })),
    visibleMin: 0,
    label: { ...font, lineHeight: 17, ellipsis: "…", formatter: ({ name, value }) => `${name}\n${value}` },
    upperLabel: { ...series.upperLabel, ...font, height: 22, color: theme("text"), formatter: ({ name, value }) => ` ${name}  ${value}` },
    levels: [{ upperLabel: { show: false }, itemStyle: { borderColor: theme("card"), gapWidth: 4 } }],
    breadcrumb: { left: 0, bottom: 2, itemStyle: crumb, emphasis: { itemStyle: crumb } },
  });
  return options;
}

function addTreemap(card) {
  const show = () => {
    card.querySelector(".controls")?.remove();
    if (card.querySelector(".interactive")) return;
    const holder = card.appendChild(element("div", { className: "interactive" }));
    draw(holder, () => treemapOptions(card), ({ name, value, treePathInfo }) =>
      value && [name, `${value} bytes`, treePathInfo.slice(1, -1).map(step => step.name).join(" → ")].join("\n").trim());
  };
  card.hidden = false;
  if (ready()) show();
  else card.append(controls("Show the treemap", show));
}

// Views get their charts when they are first opened, so that a large page opens quickly.

const opened = new WeakSet();

function openView() {
  hideTip();
  const view = document.getElementById(location.hash.slice(1))?.closest(".view");
  if (!view || opened.has(view)) return;
  opened.add(view);
  view.querySelectorAll(".treemap").forEach(addTreemap);
  view.querySelectorAll(".area:has(script)").forEach(addZoom);
}

document.body.append(tip);
addSearch();
document.querySelectorAll("th[data-sort]").forEach(addSorting);
document.body.addEventListener("mousemove", point);
document.body.addEventListener("mouseleave", hideTip);
addEventListener("scroll", hideTip);
addEventListener("hashchange", openView);
openView();
