// Takes the case in the drop-downs as far down the tree as its values lead.
let nodeOfCase = null;
byId("case")?.addEventListener("change", ({ currentTarget: form }) => {
  let [node, words, unanswered] = [0, "", null];
  while (!words) {
    const { attribute, children, question, answer } = cases[node];
    const field = form.querySelector(`[data-attribute="${attribute}"]`);
    if (field?.value === "") [words, unanswered] = [question, field];
    else if (field && children[field.value] !== null) node = children[field.value];
    else words = answer;
  }
  form.querySelector("output").textContent = words;
  for (const field of form.querySelectorAll("select")) field.classList.toggle("asked", field === unanswered);
  nodeOfCase = node;
  moving(() => selectNode(node));
});

// The answer is about the case's own node, so it shows only while that one is selected.
explorer.addEventListener("nodeselected", ({ detail: node }) => byId("case")?.classList.toggle("elsewhere", node !== nodeOfCase));
