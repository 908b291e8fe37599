// Sends each field of the form as it is typed. When a field is finished, each element with data-live is replaced
// by the server's new version of it, so this script judges and words nothing. It returns what finishes a field.
function saveAsTyped(form) {
  const SAVE_AFTER_MS = 500;
  const unsent = new Map();
  let queue = Promise.resolve(), timer, refreshesAsked = 0;

  function post(fields) {
    // Only a small request may outlive its page.
    const body = new URLSearchParams([...fields]), keepalive = String(body).length < 30_000;
    return fetch(form.action, { method: "POST", body, keepalive, redirect: "manual" });
  }

  async function save() {
    const fields = new Map(unsent);
    if (!fields.size) return;
    if ((await post(fields)).type !== "opaqueredirect") throw new Error("refused");
    for (const [name, value] of fields) if (unsent.get(name) === value) unsent.delete(name);
    notice.replaceChildren();
  }

  async function refresh() {
    let response;
    do response = await fetch(location.href); while (response.status === 202);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const old of document.querySelectorAll("[data-live]")) {
      const now = fresh.getElementById(old.id);
      if (!now || now.isEqualNode(old)) continue;
      old.className = now.className;
      old.replaceChildren(...now.childNodes);
    }
    for (const field of form.querySelectorAll(".judging")) field.classList.toggle("judging", unsent.has(field.name));
  }

  // Requests go one at a time, so that a later value is never overwritten by an earlier one.
  function enqueue(task) {
    queue = queue.then(task).catch((error) => (error instanceof TypeError ? sayGone() : warn(form.dataset.unsaved)));
  }

  function saveAndRefresh() {
    const mine = ++refreshesAsked;
    enqueue(async () => {
      await save();
      if (mine === refreshesAsked) await refresh();
    });
  }

  function finish(field) {
    if (!field.classList.contains("typing")) return;
    field.classList.replace("typing", "judging");
    clearTimeout(timer);
    saveAndRefresh();
  }

  form.addEventListener("input", ({ target }) => {
    if (target.type === "file") return;
    unsent.set(target.name, target.type === "checkbox" && !target.checked ? "" : target.value);
    target.classList.add("typing");
    clearTimeout(timer);
    if (target.matches("select, [type=checkbox], [type=radio]")) finish(target);
    else timer = setTimeout(() => (target.matches("textarea") ? finish(target) : enqueue(save)), SAVE_AFTER_MS);
  });
  form.addEventListener("focusout", ({ target }) => finish(target));

  // What a reload or a restart catches unsent waits in the tab, and goes back into its field.
  const waiting = `unsent ${form.action}`;
  // A value that is saved while the new page is on its way is missing from that page too.
  let unsentAtLeaving = [];
  addEventListener("beforeunload", () => (unsentAtLeaving = [...unsent]));
  addEventListener("pagehide", () => {
    if (unsent.size) post(unsent).catch(() => {});
    sessionStorage.setItem(waiting, JSON.stringify([...unsentAtLeaving, ...unsent]));
  });
  for (const [name, value] of JSON.parse(sessionStorage.getItem(waiting) ?? "[]")) {
    const field = form.elements[name];
    if (field.type === "checkbox") field.checked = Boolean(value);
    else field.value = value;
    unsent.set(name, value);
  }
  sessionStorage.removeItem(waiting);
  if (unsent.size) saveAndRefresh();

  // The form sends all its fields itself, and another with the same address clears them.
  addEventListener("submit", (event) => {
    if (event.defaultPrevented || event.target.action !== form.action) return;
    clearTimeout(timer);
    unsent.clear();
  });
  return finish;
}

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
