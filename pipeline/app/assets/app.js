// What every screen does: progress and cancelling, dropped files, and fields that apply themselves.
const notice = document.getElementById("notice");

function warn(words) {
  notice.replaceChildren(Object.assign(document.createElement("p"), { className: "warning", textContent: words }));
}
// A warning goes at the next thing that the user does.
for (const kind of ["pointerdown", "keydown"]) {
  document.addEventListener(kind, ({ target }) => notice.contains(target) || notice.querySelector(".warning")?.remove());
}
const sayGone = () => warn(document.body.dataset.gone);

// Keeps a line of progress up to date, until its job has ended.
async function untilDone(status) {
  for (;;) {
    const response = await fetch(status.dataset.job);
    const job = response.ok ? await response.json() : { done: true };
    if (job.done) return;
    if (job.line) status.querySelector(".line").textContent = job.line;
    status.querySelector("time").textContent = `${Math.floor(job.seconds / 60)}:${String(job.seconds % 60).padStart(2, "0")}`;
  }
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-back]")) history.back();
  if (target.closest("[data-reload]")) location.reload();
  if (target.closest("[data-cancel]")) {
    target.disabled = true;
    fetch(`${target.closest("[data-job]").dataset.job}/cancel`, { method: "POST" });
  }
});

// The server's answer, once any long work is done. Meanwhile its progress shows. It is null if the work was
// cancelled, or if the answer is no longer wanted. `onWait` is told the address that is being waited for.
async function ask(address, fields, isWanted = () => true, onWait = () => {}) {
  try {
    for (;;) {
      const response = await fetch(address, fields ? { method: "POST", body: fields } : {});
      if (response.headers.has("Content-Disposition")) return { ok: true, file: await response.blob() };
      const text = await response.text();
      if (!isWanted()) return null;
      if (response.redirected) [address, fields] = [response.url, null];
      const isJson = response.headers.get("Content-Type") === "application/json";
      const page = isJson ? null : new DOMParser().parseFromString(text, "text/html");
      const answer = { ok: response.ok, address: new URL(response.url).pathname, text, page, json: isJson && JSON.parse(text) };
      if (response.status !== 202) return answer;
      onWait(answer.address);
      const status = page.querySelector(".status");
      notice.replaceChildren(status);
      if (!status.dataset.job) return null;
      await untilDone(status);
      status.remove();
      if (!isWanted()) return null;
    }
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    sayGone();
    return null;
  }
}

function report(answer) {
  notice.replaceChildren(answer.page.querySelector(".warning"));
}

// Back and Forward lead to addresses that a script added.
let addressInView = location.pathname;
let showAddress = () => location.pathname === addressInView || location.reload();
addEventListener("popstate", () => showAddress());

const LINKS_TO_THE_WORK = "#grow, [data-screen]";
const isInPlace = (page) => Boolean(page.querySelector("main[data-in-place]"));

// Makes `address` the page's own, and points the links to the other screens at the same work.
function takeAddress(address) {
  if (address !== location.pathname) history.pushState(null, "", (addressInView = address));
  for (const link of document.querySelectorAll(LINKS_TO_THE_WORK)) link.pathname = `/${link.pathname.split("/")[1]}/${address.split("/")[2]}`;
}

// Sends one option. The Table screen then changes in place, so that the keyboard and the scrolling stay put.
async function send(fields) {
  const before = location.pathname;
  // The field already shows its new value, so that value must hold even if the reading is cancelled or reloaded.
  const answer = await ask(before, fields, undefined, isInPlace(document) ? takeAddress : undefined);
  if (!answer) return;
  if (answer.address === before) return report(answer);
  if (!isInPlace(answer.page) || !isInPlace(document)) return location.assign(answer.address);
  const [focused, open] = [document.activeElement, [...document.querySelectorAll("details[open]")]];
  for (const { id } of open) answer.page.getElementById(id)?.setAttribute("open", "");
  for (const part of ["main", "#top nav"]) document.querySelector(part).replaceWith(answer.page.querySelector(part));
  const now = document.getElementById(focused.id);
  if (now && focused.matches("input:not([type]), textarea") && !fields.has(focused.name)) now.value = focused.value;
  now?.focus({ preventScroll: true });
  takeAddress(answer.address);
  notice.replaceChildren();
  const problem = document.querySelector("main [role=alert]")?.getBoundingClientRect();
  if (problem && (problem.top < 0 || problem.bottom > innerHeight)) scrollBy(0, problem.top - innerHeight / 3);
}

// Each change starts from the work that the one before it made, so they take turns.
let sending = null;
function sendInTurn(control) {
  const fields = new FormData();
  if (isTooLarge(control.files ?? [])) return;
  fields.set(control.name, control.files?.[0] ?? (control.type === "checkbox" && !control.checked ? "" : control.value));
  const own = (sending = Promise.resolve(sending).then(() => send(fields)).finally(() => sending === own && (sending = null)));
}
document.addEventListener("change", ({ target }) => target.matches("[data-sets]") && sendInTurn(target));
document.addEventListener("click", async (event) => {
  if (event.target.matches("button[data-sets]")) sendInTurn(event.target);
  // A click on a link may be what ended the typing in a field. It then leads on from the changed work.
  const link = event.target.closest(LINKS_TO_THE_WORK);
  if (!link || !sending) return;
  event.preventDefault();
  await sending;
  location.assign(`/${link.pathname.split("/")[1]}/${location.pathname.split("/")[2]}`);
});

// A field with data-applies sends its form as soon as it changes.
document.addEventListener("change", ({ target }) => target.matches("[data-applies]") && target.form.requestSubmit());

function isTooLarge(files) {
  const isOver = [...files].reduce((sum, file) => sum + file.size, 0) > Number(document.body.dataset.uploadLimit);
  if (isOver) warn(document.body.dataset.tooLarge);
  return isOver;
}
document.addEventListener("submit", (event) => {
  if (isTooLarge([...event.target.elements].flatMap((field) => [...(field.files ?? [])]))) event.preventDefault();
});

// A file that is dropped on a .drop goes to the field inside it. If the page has only one, it may be dropped anywhere.
function dropZone({ target, dataTransfer }) {
  const zones = document.querySelectorAll(".drop");
  return dataTransfer.types.includes("Files") ? (zones.length === 1 ? zones[0] : target.closest(".drop")) : null;
}
for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
    const zone = dropZone(event);
    zone?.classList.toggle("over", kind === "dragover");
    if (!zone || kind !== "drop") return;
    const field = zone.querySelector("[type=file]");
    field.files = event.dataTransfer.files;
    field.dispatchEvent(new Event("change", { bubbles: true }));
  });
}
