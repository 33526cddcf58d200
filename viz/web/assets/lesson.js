// A lesson: a page at a time, and its exercises.

const sections = all("main > section"), dots = all("footer nav a");
const tip = document.body.appendChild(make("div", {id: "tip", hidden: true}));
let current = 0;

function giveFeedback(section, right, remark) {
  const exercise = one(".exercise", section);
  exercise.classList.toggle("right", right === true);
  exercise.classList.toggle("wrong", right === false);
  one(".remark", exercise).textContent = remark;
  one(".hint", exercise).hidden = right !== false;
  one(".because", exercise).hidden = right !== true;
}

// These two read what readAnswer in core/text/lesson/Exercise.cpp does, and give NaN for the rest.
function readDecimal(text) {
  const form = /^[-+]?([1-9][0-9]{0,2}(,[0-9]{3})+|[0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$/;
  const value = text.trim() && form.test(text.trim()) ? Number(text.replaceAll(",", "")) : NaN;
  return Number.isFinite(value) ? value : NaN;
}

function readAnswer(typed) {
  const parts = typed.split("/").map(readDecimal);
  return parts.length === 1 ? parts[0] : parts.length === 2 && parts[1] ? parts[0] / parts[1] : NaN;
}

function judgeNumber(form) {
  const typed = one("input", form).value, given = readAnswer(typed);
  if (Number.isNaN(given)) return [false, "Type a number, such as 12 or 0.5."];
  const right = Math.abs(given - Number(form.dataset.answer)) <= Number(form.dataset.reach);
  return [right, right ? "Right." : `It is not ${typed.trim()}.`];
}

// Unpacks what has come into sight.
function fill(section) {
  const inSight = selector => all(selector, section).filter(each => each.checkVisibility());
  for (const figure of inSight("figure"))
    showPicture(figure, figure.matches(".asked") && ((right, remark) => giveFeedback(section, right, remark)));
  for (const box of inSight(".code").filter(box => !box.ticket))
    showListing(box, box.dataset.text, Number(box.dataset.line)).then(row => {
      if (row) box.scrollTop = row.offsetTop - box.clientHeight / 2;
    });
}

function showPage(index) {
  current = Math.max(0, Math.min(index, sections.length - 1));
  sections.forEach((section, i) => {
    section.hidden = i !== current;
    dots[i].toggleAttribute("aria-current", i === current);
  });
  // A page looks the same from whichever side it is reached.
  for (const {player} of all("figure", sections[current]))
    if (player?.recording) {
      player.enter(player.recording.states[0]);
      player.fit();
    }
  fill(sections[current]);
  const isLast = current === sections.length - 1, onward = one("#onward");
  one("#back").disabled = current === 0;
  one("#forward").disabled = isLast;
  one("#forward").hidden = isLast && onward !== null;
  if (onward) onward.hidden = !isLast;
  tip.hidden = true;
  scrollTo(0, 0);
  history.replaceState(null, "", "#page-" + (current + 1));
}

function showHash() {
  showPage(Number(/^#page-(\d+)$/.exec(location.hash)?.[1] ?? 1) - 1);
}

function explainWord({target}) {
  tip.textContent = target.dataset?.meaning ?? "";
  tip.hidden = !tip.textContent;
  if (tip.hidden) return;
  const word = target.getBoundingClientRect(), fitsBelow = word.bottom + tip.offsetHeight + 70 < innerHeight;
  tip.style.left = Math.max(8, Math.min(word.left, innerWidth - tip.offsetWidth - 8)) + "px";
  tip.style.top = (fitsBelow ? word.bottom + 6 : word.top - tip.offsetHeight - 6) + "px";
}

function toggleSolution(section, button) {
  const shown = button.ariaPressed !== "true";
  button.ariaPressed = shown;
  button.textContent = shown ? "Hide the solution" : "Show a solution";
  one(".given", section).hidden = shown;
  one(".solved", section).hidden = one(".because", section).hidden = !shown;
  fill(section);
}

for (const section of sections) {
  for (const form of all("form", section)) {
    form.oninput = () => giveFeedback(section, null, "");
    form.onsubmit = event => {
      event.preventDefault();
      giveFeedback(section, ...judgeNumber(form));
    };
  }
  for (const button of all(".solve", section)) button.onclick = () => toggleSolution(section, button);
  section.addEventListener("toggle", () => fill(section), true);
}
addEventListener("pointerover", explainWord);
addEventListener("scroll", () => tip.hidden = true, true);
addEventListener("hashchange", showHash);
const turnBy = pages => () => showPage(current + pages);
one("#back").onclick = turnBy(-1);
one("#forward").onclick = turnBy(1);
bindKeys({ArrowRight: turnBy(1), PageDown: turnBy(1), ArrowLeft: turnBy(-1), PageUp: turnBy(-1)});
showHash();
