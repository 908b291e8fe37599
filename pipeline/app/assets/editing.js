// Edits the tree that the reports' scripts draw. The cards come first, and the findings and accuracy follow.
const edit = byId("edit");
const [slider, leaves] = [byId("slider"), byId("leaves")];
const REFRESHED = ["#top nav", "header", "#tree h2", "#tree .key", "#case form", "#score", "#flattered"];
let shownAddress = location.pathname;
let latestRequest = 0;

// A card's branches from the root. An edit elsewhere may change its node's number, but not this.
const wayTo = (card) => (card.owner ? `${wayTo(card.owner)}/${card.node === null ? "…" : card.labelAbove}` : "");

// `isAfresh` picks the cards that take the new tree's folding. The others stay as the user left them.
async function showCards(packed, isAfresh) {
  const tree = await unpack(packed);
  const before = new Map(cards.map((card) => [wayTo(card), card]));
  const [way, hadFocus] = [wayTo(selected), viewport.element.contains(document.activeElement)];
  takeCards(tree);
  const after = new Map(cards.map((card) => [wayTo(card), card]));
  for (const [own, card] of after) {
    const old = before.get(own);
    if (old?.children.length && card.children.length && !isAfresh(own)) card.open = old.open;
  }
  selected = after.get([...after.keys()].filter((own) => `${way}/`.startsWith(`${own}/`)).sort().at(-1));
  if (way !== wayTo(selected)) panel.replaceChildren();
  else if (isAfresh(way)) selected.open = selected.children.length > 0;
  const size = [viewport.width, viewport.height].join();
  draw();
  if (size !== [viewport.width, viewport.height].join()) fit(LEGIBLE_SCALE);
  if (location.hash && !isStandIn(selected)) history.replaceState(history.state, "", `#node=${selected.node}`);
  if (hadFocus) selected.element.focus({ preventScroll: true });
  explorer.dispatchEvent(new CustomEvent("treedrawn"));
}

async function showRun(page, isAfresh) {
  // Undo and Back may lead to a work with other columns.
  if (page.getElementById("on").textContent !== edit.elements.on.textContent) return location.reload();
  for (const part of REFRESHED) document.querySelector(part)?.replaceChildren(...(page.querySelector(part)?.childNodes ?? []));
  const afterTree = "main > :not(#tree), #tree > .keys ~ *";
  for (const part of document.querySelectorAll(afterTree)) part.remove();
  for (const part of page.querySelectorAll(afterTree)) document.querySelector(part.parentElement.id ? "#tree" : "main").append(part);
  for (const name of ["disabled", "data-work"]) {
    const value = page.getElementById("undo").getAttribute(name);
    value === null ? byId("undo").removeAttribute(name) : byId("undo").setAttribute(name, value);
  }
  slider.max = page.getElementById("slider").max;
  slider.dataset.shown = page.getElementById("slider").getAttribute("value");
  showSize();
  document.body.classList.remove("outdated");
  await showCards(page.getElementById("cards").textContent, isAfresh);
}

// Shows the work that `address` answers with. Only a later request stops it.
async function change(address, { fields, isAfresh = () => false, isInHistory = false } = {}) {
  const request = ++latestRequest;
  const isWanted = () => request === latestRequest;
  let answer = await ask(address, fields, isWanted);
  if (!answer?.ok) {
    if (answer) report(answer);
    if (isWanted() && document.body.classList.contains("outdated") && address !== shownAddress) change(shownAddress, { isInHistory: true });
    if (isWanted()) showSize();
    return;
  }
  const previous = shownAddress;
  shownAddress = answer.address.replace(/\/sketch$/, "");
  if (!isInHistory) history.pushState(null, "", shownAddress + location.hash);
  if (answer.json) {
    document.body.classList.add("outdated");
    for (const link of document.querySelectorAll("#top [data-screen]")) link.pathname = shownAddress.replace("tree", link.dataset.screen);
    Object.assign(byId("undo"), { disabled: false }).dataset.work = previous.split("/").at(-1);
    document.querySelector("#tree h2 .note").textContent = answer.json.size;
    await showCards(answer.json.cards, isAfresh);
    isAfresh = () => false;
    answer = await ask(shownAddress, null, isWanted);
    if (!answer?.ok) return answer && report(answer);
  }
  await showRun(answer.page, isAfresh);
}

// A run that arrives while the user is choosing the next size must not take the slider out of their hand.
let isChoosingSize = false;
function showSize() {
  if (!isChoosingSize && wantedSize === null) slider.value = leaves.value = slider.dataset.shown;
}
slider.dataset.shown = slider.value;

// An edit names its node by number, so no other may start until it is drawn.
let isEditing = false;
async function editing(fields, isAfresh) {
  if (isEditing) return;
  isEditing = true;
  const drawn = new Promise((resolve) => explorer.addEventListener("treedrawn", resolve, { once: true }));
  notice.replaceChildren();
  await Promise.race([drawn, change(`${shownAddress}/edit`, { fields: new URLSearchParams(fields), isAfresh })]);
  isEditing = false;
  resize();
}

function editNode(fields) {
  if (isStandIn(selected)) return;
  const way = wayTo(selected);
  editing({ node: selected.node, ...fields }, (own) => `${own}/`.startsWith(`${way}/`));
}
const prune = () => selected.children.length && editNode({});
const undo = () => byId("undo").disabled || change(`/tree/${byId("undo").dataset.work}`, { isAfresh: (way) => way.length > wayTo(selected).length });

// The size that was asked for last is the one to end at, however quickly the slider moves.
let wantedSize = null;
function resize() {
  if (isEditing || wantedSize === null) return;
  const size = wantedSize;
  wantedSize = null;
  editing({ leaves: size, ...(size >= Number(slider.max) && { whole: "yes" }) }, () => true);
}
slider.addEventListener("input", () => (leaves.value = slider.value));
byId("size").addEventListener("input", () => (isChoosingSize = true));
byId("size").addEventListener("focusout", () => (isChoosingSize = false));
byId("size").addEventListener("change", ({ target }) => {
  isChoosingSize = false;
  if (!target.reportValidity()) return;
  wantedSize = target.valueAsNumber;
  resize();
});
byId("size").addEventListener("submit", (event) => event.preventDefault());

edit.addEventListener("submit", (event) => {
  event.preventDefault();
  editNode(Object.fromEntries(new FormData(edit)));
});
// A cut belongs to one column, and a column was chosen for one node.
const clearCut = () => Object.assign(edit.elements.at, { value: "", disabled: !edit.elements.on.value });
edit.elements.on.addEventListener("change", clearCut);
byId("prune").addEventListener("click", prune);
byId("undo").addEventListener("click", undo);
panel.addEventListener("click", ({ target }) => {
  if (target.dataset.split === undefined) return;
  // The button is about to go, and the keyboard's place with it.
  selected.element.focus({ preventScroll: true });
  editNode({ on: target.dataset.split });
});
viewport.element.addEventListener("keydown", (event) => {
  if (event.key === "Delete" || event.key === "Backspace") prune();
  if (event.key === "s" && !event.ctrlKey && !event.metaKey) edit.requestSubmit();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && event.target !== edit.elements.at) undo();
});
// The page's own links to a place in it must not be taken for the root's address.
document.addEventListener("click", (event) => {
  if (!event.target.closest("#score a")) return;
  event.preventDefault();
  byId("accuracy").scrollIntoView();
});
showAddress = () => location.pathname === shownAddress || change(location.pathname, { isInHistory: true, isAfresh: () => true });

let panelAddress = null;
async function showPanel() {
  const card = isStandIn(selected) ? selected.parent : selected;
  if (edit.querySelector("output").textContent !== String(card.node)) {
    edit.querySelector("output").textContent = card.node;
    edit.elements.on.value = "";
    clearCut();
  }
  byId("prune").disabled = !selected.children.length || isStandIn(selected);
  if (document.body.classList.contains("outdated")) return;
  const address = `${shownAddress}/node/${card.node}`;
  if (card.panel) return (panelAddress = null);
  if (address === panelAddress) return;
  panelAddress = address;
  const answer = await ask(address, null, () => address === panelAddress);
  if (!answer) return;
  panel.innerHTML = answer.ok ? (card.panel = answer.text) : answer.page.querySelector(".warning").outerHTML;
  panelAddress = null;
}
explorer.addEventListener("nodeselected", showPanel);
if (!narrow.matches) {
  explorer.classList.add("with-panel");
  fit(LEGIBLE_SCALE);
}
showPanel();
