// The report: a step at a time, the lines that messages cite, and the search.

const links = all("nav a"), sections = all("main > section");
const dialog = one("dialog"), found = one("#found"), field = one("#search");
let current = 0;

function showTab(tab) {
  for (const each of tab.parentNode.children) each.setAttribute("aria-pressed", each === tab);
  showListing(one(".code", tab.closest("section")), tab.dataset.text);
}

function showStep(index) {
  if (!sections.length) return;
  all(".code", sections[current]).forEach(emptyListing);
  current = Math.max(0, Math.min(index, sections.length - 1));
  const section = sections[current];
  sections.forEach((each, i) => {
    each.hidden = i !== current;
    links[i].toggleAttribute("aria-current", i === current);
  });
  found.hidden = true;
  all("details[open] > figure", section).forEach(figure => showPicture(figure));
  const tab = one(".tabs [aria-pressed=true]", section) ?? one(".tabs button", section);
  if (tab) showTab(tab);

  one("#steps").textContent = one("h2", section).textContent;
  one("#steps").ariaExpanded = false;
  one("#back").disabled = current === 0;
  one("#forward").disabled = current === sections.length - 1;
  all("#finding").forEach(link => link.hidden = link.hash === "#step-" + current);
  links[current].scrollIntoView({block: "nearest"});
  scrollTo(0, 0);
  history.replaceState(null, "", "#step-" + current);
}

function showHash() {
  showStep(Number(/^#step-(\d+)$/.exec(location.hash)?.[1] ?? one("main").dataset.start));
}

function nextChange(direction) {
  for (let i = current + direction; links[i]; i += direction)
    if (!links[i].classList.contains("idle")) return i;
  return current;
}

// Of the source where `step` is undefined.
async function showLine(step, line) {
  const ofSource = step === undefined, box = one(".code", dialog);
  one("b", dialog).textContent = one(ofSource ? "h1" : "h2", sections[step] ?? document).textContent;
  emptyListing(box);
  dialog.showModal();
  const row = await showListing(box, ofSource ? one("#source").dataset.text : sections[step].dataset.ir, line);
  row?.scrollIntoView({block: "center"});
}

// How many lines of a stored listing hold `wanted`, and the first few. Capitals count only if it has some.
async function matchesIn(stored, wanted) {
  const fold = wanted === wanted.toLowerCase() ? text => text.toLowerCase() : text => text;
  const rows = readListing(withoutCodes(await unpack(stored))).filter(row => fold(row.coded).includes(wanted));
  const marked = ({number, coded}) => {
    const at = fold(coded).indexOf(wanted), end = at + wanted.length;
    const before = at > 200 ? "…" + coded.slice(at - 80, at) : coded.slice(0, at).trimStart();
    return {sign: "=", number, coded: `${before}\x0e${coded.slice(at, end)}\x0f${coded.slice(end, end + 200)}`};
  };
  return {count: rows.length, rows: rows.slice(0, 200).map(marked)};
}

function writeMatches(title, step, {count, rows}) {
  const fewRows = 4, box = make("div", {className: "code"});
  const add = row => box.append(Object.assign(rowElement(row), {onclick: () => showLine(step, row.number)}));
  rows.slice(0, fewRows).forEach(add);
  found.append(make("h3", {}, title, make("span", {}, count === 1 ? "1 line" : count.toLocaleString("en") + " lines")), box);
  if (count <= fewRows) return;
  const more = make("button", {}, count > rows.length ? "Show the first " + rows.length : "Show all");
  more.onclick = () => {
    more.remove();
    rows.slice(fewRows).forEach(add);
  };
  found.append(make("p", {}, more));
}

// Steps that changed nothing share a text, and are listed with the one that made it.
async function search() {
  const wanted = field.value, ticket = found.ticket = {};
  found.hidden = !wanted;
  if (!wanted) return;
  const status = make("p", {className: "muted", role: "status"}, "Searching…");
  found.replaceChildren(status);
  scrollTo(0, 0);
  const texts = all("#source").map(button => ({stored: button.dataset.text, title: "The source", steps: []}));
  sections.forEach((section, step) => {
    if (!section.dataset.ir) return;
    if (section.dataset.ir !== texts.at(-1)?.stored)
      texts.push({stored: section.dataset.ir, title: one("h2", section).textContent, steps: []});
    texts.at(-1).steps.push(step);
  });
  const steps = [];
  for (const text of texts) {
    const matches = await matchesIn(text.stored, wanted);
    if (found.ticket !== ticket) return;
    if (!matches.count) continue;
    writeMatches(text.title + (text.steps.length > 1 ? `, unchanged up to ${text.steps.at(-1)}` : ""), text.steps[0], matches);
    steps.push(...text.steps);
  }
  status.textContent = !steps.length ? `No step has “${wanted}”.`
    : `“${wanted}” is in ${steps.length} of ${sections.length} steps: first in step ${steps[0]}, last in step ${steps.at(-1)}.`;
}

addEventListener("click", event => {
  const link = event.target.closest("a[href^='#']"), tab = event.target.closest(".tabs button");
  if (tab) showTab(tab);
  if (event.target === dialog) dialog.close();
  if (!link) return;
  event.preventDefault();
  const [kind, ...numbers] = link.hash.split("-"), last = Number(numbers.at(-1));
  if (kind === "#step") showStep(last);
  else showLine(kind === "#printed" ? Number(numbers[0]) : undefined, last);
});
addEventListener("toggle", ({target}) => {
  if (target.open && target.checkVisibility()) all(":scope > figure", target).forEach(figure => showPicture(figure));
}, true);
addEventListener("hashchange", showHash);
all("#source").forEach(button => button.onclick = () => showLine(undefined, 0));
one("#back").onclick = () => showStep(current - 1);
one("#forward").onclick = () => showStep(current + 1);
one("#steps").onclick = ({target}) => {
  target.ariaExpanded = target.ariaExpanded !== "true";
  links[current].scrollIntoView({block: "nearest"});
};
field.oninput = () => {
  clearTimeout(field.timer);
  field.timer = setTimeout(search, 200);
};
field.onkeydown = event => event.key === "Enter" && search();
const stepBy = steps => () => showStep(current + steps);
bindKeys({
  ArrowRight: stepBy(1), j: stepBy(1), ArrowLeft: stepBy(-1), k: stepBy(-1),
  n: () => showStep(nextChange(1)), p: () => showStep(nextChange(-1)),
  Home: () => showStep(0), End: () => showStep(sections.length), "/": () => field.select(),
});
showHash();
