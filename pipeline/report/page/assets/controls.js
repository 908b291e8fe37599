// What clicks, keys and the address do. The address names the selected node, as in #node=12.
const ZOOM_STEP = 1.25;
const COPIED_MILLISECONDS = 2000;
const startsWithPanel = explorer.classList.contains("with-panel");

// Back returns to the node that was chosen last. So the mere moves since then, as by an arrow key or a fold, share one
// entry in the history, which the next choice takes over.
function remember(node, { isMove = false } = {}) {
  const [address, followsMove] = [`#node=${node}`, history.state?.isMove];
  if (node === null || (address === location.hash && !followsMove)) return;
  history[followsMove ? "replaceState" : "pushState"]({ isMove }, "", address);
}

function followAddress() {
  const node = /^#node=(\d+)$/.exec(location.hash)?.[1];
  if (node) return showNode(Number(node));
  selectNode(0);
  setPanel(startsWithPanel);
}

function goTo(node) {
  // First, so that Back returns to where the page is now.
  remember(node);
  showNode(node);
}

function activate(card) {
  if (isStandIn(card)) return moving(() => setOpen(card, true));
  select(card);
  card.element.focus({ preventScroll: true });
  setPanel(true);
  if (narrow.matches) moveTo(card);
  remember(card.node);
}

function zoomBy(factor) {
  const { x, y, width, height } = boxOf(selected).getBoundingClientRect();
  viewport.zoomBy(factor, x + width / 2, y + height / 2);
  viewport.reveal(boxOf(selected));
}

const sqlBeside = (button) => button.parentElement.querySelector("pre");
const exactText = (sql) => (sql.dataset.exact ? JSON.parse(sql.dataset.exact) : sql.textContent);

const actions = {
  zoomIn: () => zoomBy(ZOOM_STEP),
  zoomOut: () => zoomBy(1 / ZOOM_STEP),
  fit: () => fit(0),
  best: () => openOnly((card) => openAtFirst.has(card)),
  unfoldAll: () => openOnly(() => true),
  foldAll: () => openOnly((card) => card === root),
  closePanel() {
    setPanel(false);
    moveTo(selected);
  },
  toggleSql(button) {
    const row = button.closest("tr").nextElementSibling;
    row.hidden = !row.hidden;
    button.setAttribute("aria-expanded", !row.hidden);
  },
  async copySql(button) {
    try {
      await navigator.clipboard.writeText(exactText(sqlBeside(button)));
      button.dataset.label ??= button.textContent;
      button.textContent = button.dataset.done;
      setTimeout(() => (button.textContent = button.dataset.label), COPIED_MILLISECONDS);
    } catch {
      // Where the page may not use the clipboard, the reader can still copy a selection.
      getSelection().selectAllChildren(sqlBeside(button));
    }
  },
  saveSql(button) {
    // The mark says that it is UTF-8, which a few Chinese characters are too little to show.
    const href = URL.createObjectURL(new Blob(["\ufeff", exactText(sqlBeside(button))]));
    Object.assign(document.createElement("a"), { href, download: button.dataset.file }).click();
  },
};

const keys = new Map(Object.entries({
  ArrowDown: () => moveTo(shown[shown.indexOf(selected) + 1]),
  ArrowUp: () => moveTo(shown[shown.indexOf(selected) - 1]),
  ArrowRight: () => (selected.open ? moveTo(shownChildren(selected)[0]) : setOpen(selected, true)),
  ArrowLeft: () => (selected.open ? setOpen(selected, false) : moveTo(selected.parent)),
  Home: () => moveTo(root),
  End: () => moveTo(shown.at(-1)),
  Enter: () => activate(selected),
  " ": () => setOpen(selected, !selected.open),
  "+": actions.zoomIn,
  "=": actions.zoomIn,
  "-": actions.zoomOut,
  0: actions.fit,
}));

// Does `action`, and keeps the address true if that selects another node.
function moving(action) {
  const before = selected;
  action();
  if (selected !== before) remember(selected.node, { isMove: true });
}

viewport.element.addEventListener("keydown", (event) => {
  if (!keys.has(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  moving(keys.get(event.key));
  moveTo(selected);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && explorer.classList.contains("with-panel")) actions.closePanel();
});

document.addEventListener("click", (event) => {
  const card = cardOf.get(event.target.closest(".card"));
  const control = event.target.closest("[data-do], [data-show]");
  // On a narrow screen the first click of two may have scrolled another card under the pointer.
  if (card && card !== selected && event.detail > 1) return;
  if (card && event.target.closest(".fold, .tail") && card.children.length) moving(() => setOpen(card, !card.open));
  else if (card) activate(card);
  else if (control?.dataset.do) moving(() => actions[control.dataset.do](control));
  else if (control && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    goTo(Number(control.dataset.show));
  }
});

byId("go-to").addEventListener("submit", (event) => {
  event.preventDefault();
  goTo(event.target.elements[0].valueAsNumber);
});

addEventListener("hashchange", followAddress);
if (location.hash) followAddress();
