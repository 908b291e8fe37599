// Places the cards that are in view. They arrive drawn. A layout sets each one's x and y, which are the middle of
// its left side, and gives the size of all, and each card's label and edge.
const INDENT = 14;

async function unpack(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = binary.charCodeAt(place);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const byId = (id) => document.getElementById(id);
let sizes, cards, cases, root;

// `owner` is the card whose opening shows this one. A stand-in for more branches has no node.
function takeCards(tree) {
  ({ sizes, cards, cases } = tree);
  root = cards[0];
  for (const card of cards) {
    card.children = card.children.map((place) => Object.assign(cards[place], { owner: card }));
  }
}
takeCards(await unpack(byId("cards").textContent));
const isStandIn = (card) => card.node === null;

function shownChildren(card) {
  const children = card.open ? [...card.children] : [];
  while (children.length && isStandIn(children.at(-1)) && children.at(-1).open) {
    children.push(...children.pop().children);
  }
  // They arrive with the largest first, and are shown in the tree's order.
  return children.sort((one, other) => isStandIn(one) - isStandIn(other) || one.node - other.node);
}

// As a printed tree lists them. Each is told its parent and its level.
function cardsInView() {
  const shown = [];
  for (const stack = [root]; stack.length; ) {
    const card = stack.pop();
    shown.push(card);
    card.level = (card.parent?.level ?? 0) + 1;
    for (const child of shownChildren(card).reverse()) stack.push(Object.assign(child, { parent: card }));
  }
  return shown;
}

const faceOf = (card) => (card.open ? card.unfolded : card.folded);
const edgeSvg = (card, path, width) => `<path d="${path}" stroke-width="${width}" stroke-dasharray="${card.edgeDashes}"/>`;

// As in report/picture: the ends are stacked, and a parent is midway between its branches.
function toTheRight(shown) {
  const { margin, pitch, bend } = sizes;
  let ends = 0;
  for (const card of shown) {
    card.x = card.column;
    if (!card.open) card.y = margin + (ends++ + 0.5) * pitch;
  }
  for (const card of [...shown].reverse()) {
    const children = shownChildren(card);
    if (children.length) card.y = (children[0].y + children.at(-1).y) / 2;
  }
  return {
    width: Math.max(...shown.map((card) => card.x + card.width + card.tailWidth)) + margin,
    height: ends * pitch + 2 * margin,
    label: (card) => card.labelOnEdge,
    edge(card) {
      const { x, y, width } = card.parent;
      const curve = `c${bend / 2} 0 ${bend / 2} ${card.y - y} ${bend} ${card.y - y}`;
      return edgeSvg(card, `M${x + width} ${y}${curve}H${card.x}`, card.edgeWidth);
    },
  };
}

// For a phone or a sheet of paper: each card has a row, from its `top` to its `bottom`, under its label.
function indented(shown) {
  const { margin, height, line } = sizes;
  let bottom = 0;
  for (const card of shown) {
    card.top = bottom;
    card.x = margin / 2 + (card.level - 1) * INDENT;
    card.y = card.top + 6 + card.labelLines * line + height / 2;
    card.bottom = bottom = card.y + height / 2 + 2;
  }
  const rightOf = (card) => card.x + Math.max(card.labelWidth, card.width + (card.open ? margin : card.tailWidth));
  return {
    width: Math.max(...shown.map(rightOf)) + margin / 2,
    height: bottom + margin / 2,
    label: (card) => card.labelAbove,
    edge(card) {
      const { x, y } = card.parent;
      return edgeSvg(card, `M${x + INDENT / 2 - 1} ${y + height / 2}V${card.y}H${card.x}`, Math.max(1, card.edgeWidth / 2));
    },
  };
}
