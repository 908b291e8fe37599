// The tree on the screen: which cards are open, which is selected, and its panel.
const LEGIBLE_SCALE = 0.78;
const LEGIBLE_SCALE_ON_A_PHONE = 0.9;

const narrow = matchMedia("screen and (max-width: 900px)");
const [explorer, panel, viewport] = [byId("explorer"), byId("panel"), new Viewport(byId("viewport"))];
const [edgeLayer, cardLayer] = viewport.svg.children;
const cardOf = new WeakMap();
const boxOf = (card) => card.element.querySelector(".box");
const openAtFirst = new Set(cards.filter((card) => card.open));
let shown = [];
let selected = root;

function createElement(card) {
  const element = document.createElementNS(viewport.svg.namespaceURI, "g");
  element.classList.add("card");
  element.setAttribute("role", "treeitem");
  element.setAttribute("aria-level", card.level);
  element.tabIndex = -1;
  if (!isStandIn(card)) element.dataset.node = card.node;
  cardOf.set(element, card);
  return element;
}

function foldButton(card) {
  return `<g class="fold" transform="translate(${card.width + 2} 0)"><circle r="13"/><circle r="7"/>
    <path d="M-4 0h8${card.open ? "" : "M0-4v8"}"/></g>`;
}

function draw() {
  shown = cardsInView();
  const layout = narrow.matches ? indented(shown) : toTheRight(shown);
  viewport.resize(layout.width, layout.height);
  for (const card of shown) {
    card.element ??= createElement(card);
    const markup = layout.label(card) + faceOf(card) + (card.children.length ? foldButton(card) : "");
    if (markup !== card.markup) card.element.innerHTML = card.markup = markup;
    card.element.setAttribute("transform", `translate(${card.x} ${card.y})`);
    if (card.children.length) card.element.setAttribute("aria-expanded", card.open);
  }
  cardLayer.replaceChildren(...shown.map((card) => card.element));
  edgeLayer.innerHTML = shown.slice(1).map(layout.edge).join("");
  byId("best-leaves")?.classList.toggle("outdated", shown.some((card) => card.open !== openAtFirst.has(card)));
  let inView = selected;
  while (!inView.element?.isConnected) inView = inView.owner;
  select(inView);
}

// On a phone the tree is as tall as it needs, and never fits by becoming too small to read.
function fit(smallest) {
  viewport.fit(narrow.matches ? LEGIBLE_SCALE_ON_A_PHONE : smallest, { widthOnly: narrow.matches });
  viewport.reveal(boxOf(selected));
}

function select(card) {
  selected.element?.removeAttribute("aria-selected");
  selected.element?.setAttribute("tabindex", -1);
  card.element.setAttribute("aria-selected", true);
  card.element.tabIndex = 0;
  if (card !== selected) panel.innerHTML = card.panel ?? card.parent.panel;
  selected = card;
  explorer.dispatchEvent(new CustomEvent("nodeselected", { detail: card.node }));
  for (const path of edgeLayer.querySelectorAll(".on-path")) path.classList.remove("on-path");
  for (let step = card; step.parent; step = step.parent) {
    edgeLayer.children[shown.indexOf(step) - 1].classList.add("on-path");
  }
}

function moveTo(card) {
  if (!card) return;
  select(card);
  card.element.focus({ preventScroll: true });
  boxOf(card).scrollIntoView({ block: "nearest", inline: "nearest" });
}

function setOpen(card, open) {
  if (!card.children.length) return;
  const anchor = isStandIn(card) ? shownChildren(card.parent).at(-2) : card;
  card.open = open;
  viewport.holding(anchor.element, draw);
  const first = shownChildren(card)[0];
  if (open) viewport.reveal(boxOf(first));
  moveTo(isStandIn(card) ? first : card);
}

function openOnly(isOpen) {
  for (const card of cards) card.open = card.children.length > 0 && isOpen(card);
  draw();
  fit(LEGIBLE_SCALE);
}

// The panel opens on the side where the selected card is not, and the card stays where it is.
function setPanel(open) {
  if (open === explorer.classList.contains("with-panel")) return;
  const [card, frame] = [boxOf(selected), explorer].map((each) => each.getBoundingClientRect());
  viewport.holding(selected.element, () => {
    explorer.classList.toggle("with-panel", open);
    explorer.classList.toggle("panel-on-left", open && card.right > frame.left + frame.width * 0.56);
  });
}

// Unfolds the way to a node and selects it, if the page has it.
function selectNode(node) {
  const card = cards.find((each) => each.node === node);
  byId("not-drawn").hidden = Boolean(card);
  byId("not-drawn").querySelector("span").textContent = node;
  if (!card) return false;
  for (let above = card.owner; above; above = above.owner) above.open = true;
  draw();
  select(card);
  // After Fit, a large tree is too small to read the node in.
  if (viewport.scale < LEGIBLE_SCALE) viewport.zoomBy(1 / viewport.scale, 0, 0);
  viewport.reveal(boxOf(card));
  return true;
}

function showNode(node) {
  byId("tree").scrollIntoView();
  if (!selectNode(node)) return;
  explorer.classList.add("with-panel");
  viewport.reveal(boxOf(selected));
  moveTo(selected);
}

document.documentElement.classList.add("scripted");
if (narrow.matches && root.open) explorer.classList.remove("with-panel");
draw();
fit(LEGIBLE_SCALE);
narrow.addEventListener("change", () => {
  draw();
  fit(LEGIBLE_SCALE);
});
