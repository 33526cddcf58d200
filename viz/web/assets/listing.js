// Shows the listings of viz/web/Listing.h. Rows become elements only as they come into sight.

const tokenClasses = ["", "comment", "op", "symbol", "attribute", "type", "number", "string"];
const signClasses = {"=": "row", "+": "row added", "-": "row removed", "~": "row gap"};
const rowsPerChunk = 100;

function readListing(text) {
  let number = 0;
  return text.split("\n").slice(0, -1).map(line => {
    const colon = line.indexOf(":"), sign = line[0];
    if (sign !== "~") number = colon > 1 ? Number(line.slice(1, colon)) : number + 1;
    return {sign, number: sign === "~" ? "" : number, coded: line.slice(colon + 1)};
  });
}

const withoutCodes = coded => coded.replace(/\x10[^\x11]*\x11|[\x01-\x08\x0e\x0f]/g, "");

function* piecesOf(coded) {
  const piece = /\x0e([^\x0f]*)\x0f|(?=[\x10\x01-\x07])(?:\x10([^\x11]*)\x11)?([\x01-\x07]?)([^\x08]*)\x08|[^\x01-\x08\x0e\x10]+/g;
  for (const [plain, marked, meaning, code, token] of coded.matchAll(piece)) {
    if (marked !== undefined) {
      yield make("mark", {}, ...piecesOf(marked));
    } else if (token !== undefined) {
      const element = make("i", {className: tokenClasses[code.charCodeAt(0) || 0]}, token);
      if (meaning) element.dataset.meaning = meaning;
      yield element;
    } else {
      yield plain;
    }
  }
}

function rowElement({sign, number, coded}) {
  const row = make("div", {className: signClasses[sign]}, ...piecesOf(coded));
  row.dataset.n = number;
  // What wraps stays under the start of its line, unless that would leave it no room.
  row.style.setProperty("--spaces", Math.min(coded.search(/[^ ]|$/), innerWidth / 40));
  return row;
}

const chunkWatcher = new IntersectionObserver(
  entries => entries.forEach(entry => entry.isIntersecting && entry.target.fill()), {rootMargin: "800px"});

function chunkElement(rows) {
  const chunk = make("div");
  chunk.style.height = rows.length * 20 + "px";
  chunk.fill = () => {
    chunkWatcher.unobserve(chunk);
    if (!chunk.firstChild) chunk.append(...rows.map(rowElement));
    chunk.style.height = "";
  };
  chunkWatcher.observe(chunk);
  return chunk;
}

// Fills `box` with a stored listing. Returns the row of `line`, which it marks, if there is one.
async function showListing(box, stored, line = 0) {
  const ticket = box.ticket = {};
  const rows = readListing(await unpack(stored));
  if (box.ticket !== ticket) return null;
  const chunks = [];
  for (let first = 0; first < rows.length; first += rowsPerChunk)
    chunks.push(chunkElement(rows.slice(first, first + rowsPerChunk)));
  emptyListing(box);
  for (const chunk of chunks) box.append(chunk);
  if (!box.matches(".bare"))
    box.style.setProperty("--gutter", String(rows.findLast(row => row.number)?.number ?? 0).length + 4 + "ch");

  const place = rows.findIndex(row => row.number === line && row.sign !== "-");
  const index = Math.floor(Math.max(place, 0) / rowsPerChunk);
  for (const near of [index - 1, index, index + 1]) chunks[near]?.fill();
  const cited = chunks[index]?.children[place % rowsPerChunk];
  cited?.classList.add("cited");
  return cited;
}

function emptyListing(box) {
  for (const chunk of box.children) chunkWatcher.unobserve(chunk);
  box.replaceChildren();
}
