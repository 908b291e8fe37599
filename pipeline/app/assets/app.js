// What every screen does: progress and cancelling, dropped files, and fields that apply themselves.
const notice = document.getElementById("notice");

function warn(words) {
  notice.replaceChildren(Object.assign(document.createElement("p"), { className: "warning", textContent: words }));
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

// A field with data-applies sends its form as soon as it changes.
document.addEventListener("change", ({ target }) => target.matches("[data-applies]") && target.form.requestSubmit());

document.addEventListener("submit", (event) => {
  const files = [...event.target.elements].flatMap((field) => [...(field.files ?? [])]);
  if (files.reduce((sum, file) => sum + file.size, 0) <= Number(document.body.dataset.uploadLimit)) return;
  event.preventDefault();
  warn(document.body.dataset.tooLarge);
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
