// Paper can't scroll, and shrinking makes it illegible. So a tree too large for a sheet is indented, and cut between
// its rows into strips, which flow over columns and sheets.
const SHEET = { width: 688, height: 880 }; // what fits on both A4 and Letter, under a heading
const SMALLEST_PRINTED_SCALE = 0.975; // 11 px is then just 8 pt
const ROWS_IN_A_STRIP = 3;

function strip(layout, cardsOnIt, edgesOnIt, top, height) {
  const placed = (card) => `<g transform="translate(${card.x} ${card.y})">${layout.label(card)}${faceOf(card)}</g>`;
  const edges = Object.assign(edgeLayer.cloneNode(), { innerHTML: edgesOnIt.map(layout.edge).join("") });
  return `<svg class="gaintree" width="${layout.width}" viewBox="0 ${top} ${layout.width} ${height}">
    ${edges.outerHTML}${cardsOnIt.map(placed).join("")}</svg>`;
}

function printedTree() {
  const shown = cardsInView();
  const branches = shown.slice(1);
  let layout = toTheRight(shown);
  if (layout.width * SMALLEST_PRINTED_SCALE <= SHEET.width && layout.height <= SHEET.height) {
    return strip(layout, shown, branches, 0, layout.height);
  }
  layout = indented(shown);
  const strips = [];
  for (let first = 0; first < shown.length; first += ROWS_IN_A_STRIP) {
    const rows = shown.slice(first, first + ROWS_IN_A_STRIP);
    const [top, bottom] = [rows[0].top, rows.at(-1).bottom];
    const crossing = branches.filter((card) => card.parent.y < bottom && card.y > top);
    strips.push(strip(layout, rows, crossing, top, bottom - top));
  }
  const fitsTwice = layout.width * SMALLEST_PRINTED_SCALE <= SHEET.width / 2;
  return `<div class="${fitsTwice ? "two-columns" : ""}">${strips.join("")}</div>`;
}

// A small table prints the whole solution, and a larger one what is on the screen.
addEventListener("beforeprint", () => {
  const paper = byId("paper");
  const wasOpen = cards.map((card) => card.open);
  if (document.querySelector("body.small")) {
    for (const card of cards) card.open = card.children.length > 0;
    const panels = cards.filter((card) => !isStandIn(card)).sort((one, other) => one.node - other.node);
    paper.innerHTML = `${printedTree()}<div class="panel solution">${panels.map((card) => card.panel).join("")}</div>`;
    for (const details of paper.querySelectorAll("details")) details.open = true;
  } else {
    const arithmetic = explorer.classList.contains("with-panel") ? panel.innerHTML : "";
    paper.innerHTML = `${printedTree()}<div class="panel">${arithmetic}</div>`;
  }
  cards.forEach((card, place) => (card.open = wasOpen[place]));
});
addEventListener("afterprint", () => byId("paper").replaceChildren());
