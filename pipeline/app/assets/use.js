// Downloads that show their progress and errors in the page, copying, and the frame of an evaluation.
const COPIED_MILLISECONDS = 2000;

async function download(address) {
  const answer = await ask(address);
  if (!answer?.ok) return answer && report(answer);
  const name = new URL(address).pathname.split("/").at(-1);
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(answer.file), download: name }).click();
}

document.addEventListener("click", async (event) => {
  const control = event.target.closest("[data-download], [data-copied]");
  if (!control) return;
  event.preventDefault();
  if (!control.dataset.copied) {
    return download(control.href ?? `${control.formAction}?${new URLSearchParams(new FormData(control.form))}`);
  }
  await navigator.clipboard.writeText(control.previousElementSibling.textContent);
  control.dataset.label ??= control.textContent;
  control.textContent = control.dataset.copied;
  setTimeout(() => (control.textContent = control.dataset.label), COPIED_MILLISECONDS);
});

document.getElementById("query")?.addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) target.form.requestSubmit();
});

// The added columns are the last ones.
document.querySelector("#predictions .scrolls")?.scrollBy(1e6, 0);

const frame = document.querySelector("iframe");
function fitFrame() {
  const { body, documentElement } = frame.contentDocument;
  if (!body) return;
  body.style.padding = "8px 0";
  frame.style.height = `${documentElement.offsetHeight + 2}px`;
}
if (frame) {
  frame.addEventListener("load", fitFrame);
  addEventListener("resize", fitFrame);
  fitFrame();
}
