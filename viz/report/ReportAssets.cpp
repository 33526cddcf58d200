#include "viz/report/ReportParts.h"

namespace tilescope::viz {

const char *const reportStyle = R"css(
:root { --text: #1b1f29; --muted: #586072; --line: #d8dce4; --back: #f4f5f8; --accent: #2563eb;
  --good: #14804a; --warning: #a16207; --bad: #cf2e3e;
  --mono: 12.5px/1.55 "JetBrains Mono", ui-monospace, monospace; }
* { box-sizing: border-box; font-variant-ligatures: none !important; }
[hidden] { display: none !important; }
body { margin: 0; height: 100vh; display: grid; grid-template: auto 1fr / minmax(260px, 340px) 1fr;
  font: 14px/1.5 Inter, system-ui, sans-serif; color: var(--text); }
header { grid-column: 1 / 3; padding: 12px 20px; border-bottom: 1px solid var(--line);
  max-height: 30vh; overflow: auto; overflow-wrap: anywhere; }
h1 { font-size: 17px; margin: 0; } h2 { font-size: 20px; margin: 0; overflow-wrap: anywhere; }
h3 { font-size: 12px; margin: 24px 0 8px; color: var(--muted); text-transform: uppercase;
  letter-spacing: .06em; }
p { margin: 4px 0; } .muted { color: var(--muted); } code, pre { font: var(--mono); }
pre { white-space: pre-wrap; overflow-wrap: anywhere; margin: 0; }
nav { overflow: auto; padding: 8px; background: var(--back); border-right: 1px solid var(--line); }
nav a { display: flex; gap: 6px; align-items: center; padding: 4px 8px; border-radius: 6px;
  color: inherit; text-decoration: none; }
nav a:hover { background: #e6e9f0; } nav a[aria-current] { background: #d9e4fd; }
nav a.idle { color: #858d9e; } nav b { width: 2em; flex: none; color: var(--muted); font-weight: 400; }
nav .name { flex: 1; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
nav p { padding: 8px; font-size: 12px; }
main { overflow: auto; padding: 18px 24px 48px; min-width: 0; outline: none; }
.badge { padding: 0 7px; border-radius: 9px; font-size: 11.5px; white-space: nowrap; }
.box { margin: 8px 0; padding: 8px 12px; border-radius: 6px; border-left: 3px solid;
  overflow-wrap: anywhere; }
.badge, .box { color: var(--tone, var(--muted));
  background: color-mix(in srgb, currentColor 10%, white); }
.box > * { color: var(--text); }
.good { --tone: var(--good); } .warning { --tone: var(--warning); } .bad { --tone: var(--bad); }
dl { margin: 0; } dt { margin-top: 8px; font-weight: 600; } dd { margin: 2px 0 0 16px; }
dd code { color: var(--accent); overflow-wrap: anywhere; }
summary { cursor: pointer; font-weight: 600; padding: 4px 0; }
details svg { display: block; max-width: 100%; height: auto; cursor: crosshair; }
.ring { fill: none; stroke: #1c2028; stroke-width: 2; pointer-events: none; }
#tip { position: fixed; max-width: 480px; padding: 6px 10px; border-radius: 6px; background: #1b1f29;
  color: white; font: var(--mono); white-space: pre-wrap; pointer-events: none; }
.code { font: var(--mono); border: 1px solid var(--line); border-radius: 6px; overflow-x: auto;
  display: grid; }
.code > div { white-space: pre; padding-right: 12px; }
.code > div::before { content: attr(data-n) "  "; display: inline-block; width: 9ch;
  margin-right: 1ch; text-align: right; color: #858d9e; }
.code .added { background: #e7f7ed; } .code .added::before { content: attr(data-n) " +"; }
.code .removed { background: #fdecee; } .code .removed::before { content: attr(data-n) " -"; }
.added mark { background: #b4e8c6; } .removed mark { background: #f8c3c9; } mark { color: inherit; }
.code .gap { background: var(--back); color: var(--muted); } .code i { font-style: normal; }
i.o { color: #1d55cc; } i.t { color: #0b7a72; } i.a { color: #8341c8; } i.y { color: #8f6200; }
i.n { color: #b8500f; } i.s { color: #3f7a16; } i.c { color: #858d9e; }
a.line { color: var(--accent); }
#source { position: fixed; right: 20px; bottom: 16px; width: min(980px, 90vw); padding: 8px 12px 12px;
  background: white; border: 1px solid var(--line); border-radius: 8px; box-shadow: 0 6px 28px #0003; }
#source p { display: flex; justify-content: space-between; } #source .code { max-height: 34vh; }
#source .cited { background: #d9e4fd; }
)css";

const char *const reportScript = R"js(
"use strict";
const links = [...document.querySelectorAll("nav a")];
const sections = [...document.querySelectorAll("main > section")];
const main = document.querySelector("main"), tip = document.getElementById("tip");
let current = 0;

function show(index) {
  current = Math.max(0, Math.min(index, sections.length - 1));
  sections.forEach((section, i) => {
    section.hidden = i !== current;
    links[i].toggleAttribute("aria-current", i === current);
  });
  sections[current].querySelectorAll("details[open]").forEach(fill);
  links[current].scrollIntoView({block: "nearest"});
  main.scrollTop = 0;
  tip.hidden = true;
  history.replaceState(null, "", "#step-" + current);
}

function showHash() {
  const match = /^#step-(\d+)$/.exec(location.hash);
  show(Number(match ? match[1] : main.dataset.start));
}

function nextChange(direction) {
  for (let i = current + direction; links[i]; i += direction)
    if (!links[i].classList.contains("idle")) return i;
  return current;
}

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), c => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function cellRect({rect, cell}, row, column) {
  return [rect[0] + column * cell[0], rect[1] + row * cell[1], ...cell];
}

// The text for a point of the picture, and the rectangles to ring.
function lookUp(areas, {x, y}) {
  const area = areas.findLast(({rect: r}) => x >= r[0] && y >= r[1] && x < r[0] + r[2] && y < r[1] + r[3]);
  if (!area) return ["", []];
  let own = area.rect, hint = area.hint;
  if (area.cell) {
    const row = Math.floor((y - own[1]) / area.cell[1] / area.step[1]);
    const column = Math.floor((x - own[0]) / area.cell[0] / area.step[0]);
    hint = area.hints[row]?.[column] ?? [""];
    own = cellRect(area, row * area.step[1], column * area.step[0]);
  }
  const others = hint.slice(1).flatMap(([part, row, column]) =>
    areas.filter(other => other.part === part).map(other => cellRect(other, row, column)));
  return [hint[0], hint[0] ? [own, ...others] : []];
}

function point(svg, areas, event) {
  const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const [text, rects] = event.type === "mouseleave" ? ["", []] : lookUp(areas, at);
  svg.querySelectorAll(".ring").forEach(ring => ring.remove());
  for (const [x, y, width, height] of rects) {
    const ring = svg.appendChild(document.createElementNS(svg.namespaceURI, "rect"));
    const box = {class: "ring", x: x - 2, y: y - 2, width: width + 4, height: height + 4};
    for (const name in box) ring.setAttribute(name, box[name]);
  }
  tip.textContent = text;
  tip.hidden = !text;
  tip.style.left = Math.min(event.clientX + 16, innerWidth - tip.offsetWidth - 8) + "px";
  tip.style.top = Math.min(event.clientY + 18, innerHeight - tip.offsetHeight - 8) + "px";
}

async function fill(details) {
  if (!details.dataset.picture || details.querySelector("svg")) return;
  const template = document.getElementById("picture-" + details.dataset.picture);
  const svg = details.appendChild(template.content.firstElementChild.cloneNode(true));
  const areas = await unpack(template.dataset.areas);
  svg.onmousemove = svg.onmouseleave = event => point(svg, areas, event);
}

addEventListener("toggle", event => event.target.closest("section").hidden || fill(event.target), true);
addEventListener("click", event => {
  const source = document.getElementById("source"), link = event.target.closest("a.line");
  if (event.target.closest("#source button")) source.hidden = true;
  if (!link) return;
  event.preventDefault();
  source.hidden = false;
  source.querySelector(".cited")?.classList.remove("cited");
  const row = source.querySelector("." + link.hash.slice(1));
  row.classList.add("cited");
  for (const text of source.children) text.hidden = !text.contains(row);
  row.scrollIntoView({block: "center"});
});
addEventListener("hashchange", showHash);
addEventListener("keydown", event => {
  const target = {ArrowRight: current + 1, j: current + 1, ArrowLeft: current - 1, k: current - 1,
                  n: nextChange(1), p: nextChange(-1), Home: 0, End: sections.length}[event.key];
  if (target === undefined || event.ctrlKey || event.altKey || event.metaKey) return;
  event.preventDefault();
  show(target);
});
showHash();
main.focus();
)js";

} // namespace tilescope::viz
