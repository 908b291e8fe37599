// Folds the tree and shows a node's panel. Cards and panels arrive drawn; here they are only placed.
const LEGIBLE_SCALE = 0.78;
const ZOOM_STEP = 1.25;

async function unpack(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = binary.charCodeAt(place);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const byId = (id) => document.getElementById(id);
const { margin, pitch, bend, cards } = await unpack(byId("cards").textContent);
const [explorer, panel, viewport] = [byId("explorer"), byId("panel"), new Viewport(byId("viewport"))];
const [edgeLayer, cardLayer] = viewport.svg.children;
const root = cards[0];
const cardOf = new WeakMap();
let shown = [];
let selected = root;

// `owner` is the card whose opening shows this one. A stand-in for more branches has no node.
for (const card of cards) {
  card.children = card.children.map((place) => Object.assign(cards[place], { owner: card }));
}
const isStandIn = (card) => card.node === null;

function shownChildren(card) {
  const children = card.open ? [...card.children] : [];
  while (children.length && isStandIn(children.at(-1)) && children.at(-1).open) {
    children.push(...children.pop().children);
  }
  return children;
}

function createElement(card) {
  const element = document.createElementNS(viewport.svg.namespaceURI, "g");
  const fold = `<g class="fold" transform="translate(${card.width + 2} 0)"><circle r="13"/><circle r="7"/>
    <path d="M-4 0h8"/><path class="upright" d="M0-4v8"/></g>`;
  element.innerHTML = card.svg + (card.children.length ? fold : "");
  element.classList.add("card");
  element.setAttribute("role", "treeitem");
  element.setAttribute("aria-level", card.level);
  element.tabIndex = -1;
  if (!isStandIn(card)) element.dataset.node = card.node;
  cardOf.set(element, card);
  return element;
}

// As in report/picture: the ends are stacked, and a parent is midway between its branches.
function place() {
  shown = [];
  let ends = 0;
  for (const stack = [root]; stack.length; ) {
    const card = stack.pop();
    shown.push(card);
    card.level = (card.parent?.level ?? 0) + 1;
    if (!card.open) card.y = margin + (ends++ + 0.5) * pitch;
    for (const child of shownChildren(card).reverse()) stack.push(Object.assign(child, { parent: card }));
  }
  for (const card of [...shown].reverse()) {
    const children = shownChildren(card);
    if (children.length) card.y = (children[0].y + children.at(-1).y) / 2;
  }
  viewport.resize(Math.max(...shown.map((card) => card.right)), ends * pitch + 2 * margin);
}

function draw() {
  place();
  for (const card of shown) {
    card.element ??= createElement(card);
    card.element.setAttribute("transform", `translate(${card.x} ${card.y})`);
    if (card.children.length) card.element.setAttribute("aria-expanded", card.open);
  }
  cardLayer.replaceChildren(...shown.map((card) => card.element));
  edgeLayer.innerHTML = shown.slice(1).map(edge).join("");
  let inView = selected;
  while (!inView.element?.isConnected) inView = inView.owner;
  select(inView);
}

function edge(card) {
  const drop = card.y - card.parent.y;
  const curve = `c${bend / 2} 0 ${bend / 2} ${drop} ${bend} ${drop}`;
  return `<path d="M${card.edgeX} ${card.parent.y}${curve}H${card.x}" ${card.edgeStyle}/>`;
}

const boxOf = (card) => card.element.querySelector(".box");

function select(card) {
  selected.element?.removeAttribute("aria-selected");
  selected.element?.setAttribute("tabindex", -1);
  card.element.setAttribute("aria-selected", true);
  card.element.tabIndex = 0;
  if (card !== selected) {
    panel.innerHTML = card.panel ?? card.parent.panel;
    panel.scrollTop = 0;
  }
  selected = card;
  for (const path of edgeLayer.querySelectorAll(".on-path")) path.classList.remove("on-path");
  for (let step = card; step.parent; step = step.parent) {
    edgeLayer.children[shown.indexOf(step) - 1].classList.add("on-path");
  }
}

function moveTo(card) {
  if (!card) return;
  select(card);
  card.element.focus({ preventScroll: true });
  viewport.reveal(boxOf(card));
}

function setOpen(card, open) {
  if (!card.children.length) return;
  const anchor = isStandIn(card) ? shownChildren(card.parent).at(-2) : card;
  card.open = open;
  viewport.holding(boxOf(anchor), draw);
  if (open) viewport.reveal(boxOf(card.children[0]));
  moveTo(isStandIn(card) ? card.children[0] : card);
}

function activate(card) {
  if (isStandIn(card)) return setOpen(card, true);
  explorer.classList.add("with-panel");
  moveTo(card);
}

function showNode(node) {
  const card = cards.find((each) => each.node === node);
  byId("not-drawn").hidden = Boolean(card);
  byId("not-drawn").querySelector("span").textContent = node;
  if (card) {
    for (let above = card.owner; above; above = above.owner) above.open = true;
    draw();
    activate(card);
  }
  byId(card ? "tree" : "not-drawn").scrollIntoView();
}

function openOnly(isOpen) {
  for (const card of cards) card.open = card.children.length > 0 && isOpen(card);
  draw();
  viewport.fit(LEGIBLE_SCALE);
  viewport.reveal(boxOf(selected));
}

const actions = {
  zoomIn: () => viewport.zoomBy(ZOOM_STEP),
  zoomOut: () => viewport.zoomBy(1 / ZOOM_STEP),
  fit: () => viewport.fit(),
  unfoldAll: () => openOnly(() => true),
  foldAll: () => openOnly((card) => card === root),
  closePanel() {
    explorer.classList.remove("with-panel");
    moveTo(selected);
  },
  async copySql(button) {
    const sql = panel.querySelector("pre");
    try {
      await navigator.clipboard.writeText(sql.dataset.exact ? JSON.parse(sql.dataset.exact) : sql.textContent);
      button.textContent = button.dataset.done;
    } catch {
      // Where the page may not use the clipboard, the reader can still copy a selection.
      getSelection().selectAllChildren(sql);
    }
  },
};

const keys = new Map(Object.entries({
  ArrowDown: () => moveTo(shown[shown.indexOf(selected) + 1]),
  ArrowUp: () => moveTo(shown[shown.indexOf(selected) - 1]),
  ArrowRight: () => (selected.open ? moveTo(selected.children[0]) : setOpen(selected, true)),
  ArrowLeft: () => (selected.open ? setOpen(selected, false) : moveTo(selected.parent)),
  Home: () => moveTo(root),
  End: () => moveTo(shown.at(-1)),
  Enter: () => activate(selected),
  " ": () => setOpen(selected, !selected.open),
  Escape: actions.closePanel,
  "+": actions.zoomIn,
  "=": actions.zoomIn,
  "-": actions.zoomOut,
  0: actions.fit,
}));

viewport.element.addEventListener("keydown", (event) => {
  if (!keys.has(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  keys.get(event.key)();
});

document.addEventListener("click", (event) => {
  const card = cardOf.get(event.target.closest(".card"));
  const control = event.target.closest("[data-do], [data-show]");
  if (card && event.target.closest(".fold, .tail") && card.children.length) setOpen(card, !card.open);
  else if (card) activate(card);
  else if (control?.dataset.do) actions[control.dataset.do](control);
  else if (control) {
    event.preventDefault();
    showNode(Number(control.dataset.show));
  }
});

document.documentElement.classList.add("scripted");
// On a narrow screen, branches that would begin out of sight begin folded.
const widthInSight = viewport.element.offsetWidth / LEGIBLE_SCALE;
for (const card of cards.slice(1)) card.open &&= card.children[0].x < widthInSight;
draw();
viewport.fit(LEGIBLE_SCALE);
viewport.reveal(boxOf(root));
