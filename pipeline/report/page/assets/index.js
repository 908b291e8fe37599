// Sorts the runs by a column's heading, and filters them by their words.
const [table, filter] = [document.querySelector("#runs table"), document.querySelector("#filter")];
const rows = [...table.tBodies[0].rows];
const compareText = new Intl.Collator(document.documentElement.lang, { numeric: true }).compare;
const textOf = (cell) => cell.querySelector("a")?.title ?? cell.textContent.trim();

table.tHead.addEventListener("click", (event) => {
  const heading = event.target.closest("th[data-first]");
  if (!heading) return;
  const order = { ascending: "descending", descending: "ascending" }[heading.getAttribute("aria-sort")] ?? heading.dataset.first;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  const compare = (...pair) => {
    const [one, other] = pair.map((row) => row.cells[heading.cellIndex]);
    return "value" in one.dataset ? one.dataset.value - other.dataset.value : compareText(textOf(one), textOf(other));
  };
  table.tBodies[0].append(...[...rows].sort((one, other) => (order === "ascending" ? compare(one, other) : compare(other, one))));
});

function applyFilter() {
  const wanted = filter.value.trim().toLowerCase();
  for (const row of rows) row.hidden = !row.dataset.words.toLowerCase().includes(wanted);
  document.querySelector("#no-match").hidden = rows.some((row) => !row.hidden);
}
filter.addEventListener("input", applyFilter);
// After Back, the browser puts the filter's text back.
addEventListener("pageshow", () => setTimeout(applyFilter));
document.documentElement.classList.add("scripted");
