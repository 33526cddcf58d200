// Plays the recordings of viz/web/Recording.h. Their shapes are SVG in which all text is escaped.

const widestPhonePicture = 560;

// The shapes of a frame that FrameCoder has said in runs.
function frameOf(runs, base = []) {
  const frame = [];
  for (let i = 0; i < runs.length; i += 2)
    for (let k = 0; k < runs[i + 1]; ++k) frame.push(runs[i] < 0 ? ~runs[i] + k : base[runs[i] + k]);
  return frame;
}

const cellRect = ({cell: [x, y, width, height]}, row, column) =>
  [x + column * width, y + row * height, width, height];

// Along one side of a grid: the patch that holds a place, how many there are, and its middle cell.
function patchAt([first, end, step], place) {
  const count = Math.ceil((end - first) / step);
  const index = Math.max(0, Math.min(Math.floor((place - first) / step), count - 1));
  return {index, count, middle: Math.min(first + index * step + (step >> 1), end - 1)};
}

// What was recorded for a point of the picture, and the rectangle that it is about.
function spotAt({areas}, {x, y}) {
  const area = areas.findLast(({rect: r}) => x >= r[0] && y >= r[1] && x < r[0] + r[2] && y < r[1] + r[3]);
  if (!area?.cell) return area && {spot: area.spots[0], rect: area.rect};
  const row = patchAt(area.rows, (y - area.cell[1]) / area.cell[3]);
  const column = patchAt(area.columns, (x - area.cell[0]) / area.cell[2]);
  return {spot: area.spots[row.index * column.count + column.index], rect: cellRect(area, row.middle, column.middle)};
}

class Player {
  // With `onAnswer`, the picture gives nothing away until its exercise is answered.
  constructor(figure, recordings, onAnswer) {
    Object.assign(this, {figure, recordings, onAnswer});
    this.controls = make("fieldset", {className: "controls"});
    this.svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    this.caption = make("figcaption");
    figure.append(this.controls, this.svg, this.caption);
    this.svg.onpointermove = event => event.pointerType === "touch" || this.point(this.find(event));
    this.svg.onpointerleave = () => this.point(null);
    this.svg.onclick = event => this.click(this.find(event));
    this.fit();
    new ResizeObserver(() => requestAnimationFrame(() => this.fit())).observe(figure);
  }

  fit() {
    const width = this.figure.clientWidth;
    if (!width) return this.pause();
    const recording = this.recordings[width > widestPhonePicture ? 0 : 1];
    if (recording !== this.recording) {
      this.pause();
      this.recording = recording;
      this.controls.replaceChildren(...recording.controls.map((control, index) => this.widget(control, index)));
      this.enter(recording.states[0]);
    }
    // All states have one scale, so that nothing jumps while a slider moves, unless one is wider.
    const [ownWidth, ownHeight] = recording.states[0].size, [across, down] = this.state.size;
    const fitsHeight = width > widestPhonePicture ? Math.max((innerHeight - 290) / ownHeight, 0.9) : Infinity;
    const scale = Math.min(width / Math.max(ownWidth, across), fitsHeight, 1.7);
    this.svg.setAttribute("viewBox", `0 0 ${across} ${down}`);
    this.svg.setAttribute("width", across * scale);
    this.svg.setAttribute("height", down * scale);
  }

  widget({label, kind, stops}, index) {
    const input = kind === "choice" ? make("select", {}, ...stops.map((stop, value) => make("option", {value}, stop)))
                : kind === "toggle" ? make("input", {type: "checkbox"})
                : make("input", {type: "range", max: stops.length - 1});
    input.oninput = () => {
      this.pause();
      this.set(index, Number(kind === "toggle" ? input.checked : input.value));
    };
    const output = make("output");
    const parts = kind === "toggle" ? [input, label] : kind === "choice" ? [label, input] : [label, input, output];
    const widget = make("label", {className: kind}, ...parts);
    if (kind === "play") {
      this.playButton = make("button", {onclick: () => this.timer ? this.pause() : this.play(index)}, "Play");
      widget.append(this.playButton);
    }
    widget.show = stop => {
      input[kind === "toggle" ? "checked" : "value"] = stop;
      output.textContent = stops[stop];
    };
    return widget;
  }

  // Goes to the state with that stop which keeps most of the other controls.
  set(index, stop) {
    const kept = state => state.stops.filter((each, i) => each === this.state.stops[i]).length;
    const states = this.recording.states.filter(state => state.stops[index] === stop);
    this.enter(states.reduce((best, state) => kept(state) > kept(best) ? state : best));
    this.fit();
  }

  play(index) {
    const last = this.recording.controls[index].stops.length - 1;
    if (this.state.stops[index] === last) this.set(index, 0);
    this.playButton.textContent = "Pause";
    this.timer = setInterval(() => {
      this.set(index, this.state.stops[index] + 1);
      if (this.state.stops[index] === last) this.pause();
    }, Math.min(Math.max(6000 / last, 200), 800));
  }

  pause() {
    this.timer = clearInterval(this.timer);
    if (this.playButton) this.playButton.textContent = "Play";
  }

  enter(state) {
    this.state = state;
    this.frame = frameOf(state.frame);
    this.held = this.pointed = null;
    this.hasHints = state.areas.some(area => area.spots.some(spot => this.recording.texts[spot.text]));
    this.figure.classList.toggle("pointable", this.hasHints);
    [...this.controls.children].forEach((widget, index) => widget.show(state.stops[index]));
    this.draw();
  }

  find({clientX, clientY}) {
    return spotAt(this.state, new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse()));
  }

  point(found) {
    if (found?.spot === this.pointed?.spot) return;
    this.pointed = found;
    this.draw();
  }

  // A click holds what it lights, and a second one lets go.
  click(found) {
    this.held = found?.spot === this.held?.spot ? null : found;
    if (found && this.onAnswer) {
      const {right, wrong} = found.spot;
      this.remark = this.recording.texts[right ?? wrong];
      this.onAnswer(right !== undefined, this.remark);
      this.held = found;
      if (right !== undefined) this.onAnswer = null;
    }
    this.draw();
  }

  ringsOf({spot, rect}) {
    if (!spot.rings) return [];
    const others = spot.rings.flatMap(([part, row, column]) => this.state.areas
      .filter(area => area.part === part && row >= area.rows[0] && row < area.rows[1] &&
                      column >= area.columns[0] && column < area.columns[1])
      .map(area => cellRect(area, row, column)));
    return this.recording.texts[spot.text] ? [rect, ...others] : [];
  }

  draw() {
    const asking = Boolean(this.onAnswer), found = this.pointed ?? this.held;
    const frame = found?.spot.lit && !asking ? frameOf(found.spot.lit, this.frame) : this.frame;
    const rings = !found ? [] : asking ? [found.rect] : this.ringsOf(found);
    this.svg.innerHTML = frame.map(shape => this.recording.shapes[shape]).join("") + rings.map(
      ([x, y, width, height]) => `<rect class="ring" x="${x}" y="${y}" width="${width}" height="${height}"/>`).join("");

    const touch = matchMedia("(pointer: coarse)").matches;
    const text = asking ? this.remark : found && this.recording.texts[found.spot.text];
    const offer = asking ? (touch ? "Tap your answer." : "Click your answer.")
                         : (touch ? "Tap the picture for details." : "Point at the picture for details.");
    this.caption.textContent = text || offer;
    this.caption.className = text ? "" : "idle";
    this.caption.hidden = !this.hasHints;
    this.controls.hidden = asking || !this.controls.firstChild;
  }
}

async function showPicture(figure, onAnswer) {
  if (figure.started) return;
  figure.started = true;
  figure.player = new Player(figure, JSON.parse(await unpack(figure.dataset.picture)), onAnswer);
}
