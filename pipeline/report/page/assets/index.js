// Sorts the runs by a column's heading, and filters them by their words. The address keeps both, as in
// #sort=2&order=ascending&filter=north, so that Back and Reload return to the same list.
const [table, filter] = [document.querySelector("#runs table"), document.querySelector("#filter")];
const [headings, rows] = [[...table.tHead.rows[0].cells], [...table.tBodies[0].rows]];
const compareText = new Intl.Collator(document.documentElement.lang, { numeric: true }).compare;
const textOf = (cell) => cell.querySelector("a")?.title ?? cell.textContent.trim();
const folded = (text) => text.normalize("NFKC").toLowerCase();
const view = () => new URLSearchParams(location.hash.slice(1));

function sortBy(heading, order) {
  for (const other of headings) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  const compare = (...pair) => {
    const [one, other] = pair.map((row) => row.cells[heading.cellIndex]);
    return "value" in one.dataset ? one.dataset.value - other.dataset.value : compareText(textOf(one), textOf(other));
  };
  table.tBodies[0].append(...[...rows].sort((one, other) => (order === "ascending" ? compare(one, other) : compare(other, one))));
}

// A run matches if it has each of the words, in any order.
function filterBy(text) {
  const wanted = folded(text).split(/\s+/);
  for (const row of rows) row.hidden = !wanted.every((word) => folded(row.dataset.words).includes(word));
  document.querySelector("#no-match").hidden = rows.some((row) => !row.hidden);
}

function remember(changes) {
  history.replaceState(null, "", `#${new URLSearchParams({ ...Object.fromEntries(view()), ...changes })}`);
}

table.tHead.addEventListener("click", (event) => {
  const heading = event.target.closest("th[data-first]");
  if (!heading) return;
  const order = { ascending: "descending", descending: "ascending" }[heading.getAttribute("aria-sort")] ?? heading.dataset.first;
  sortBy(heading, order);
  remember({ sort: heading.cellIndex, order });
});
filter.addEventListener("input", () => {
  filterBy(filter.value);
  remember({ filter: filter.value });
});

function followAddress() {
  // The link to the failures leaves the list as it is.
  if (location.hash === "#failed") return;
  sortBy(headings[Number(view().get("sort"))] ?? headings[0], view().get("order") === "descending" ? "descending" : "ascending");
  filterBy((filter.value = view().get("filter") ?? ""));
}
addEventListener("hashchange", followAddress);
followAddress();
document.documentElement.classList.add("scripted");
