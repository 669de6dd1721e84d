// The mapping's JSON is the editor's only state. A picker sends an edit of it to the server, which
// answers with the new JSON, pickers and preview. Edits go one at a time, so none is lost.

const form = document.getElementById("editor");
const json = form.elements.mapping;
const [pickers, preview, refusal, status] = ["pickers", "preview", "refusal", "status"].map((id) =>
  document.getElementById(id),
);
const waiting = [];
let work = null;
let typing = null;
let hasFault = false;

function request(edit = {}) {
  waiting.push(edit);
  work ??= drain().finally(() => (work = null));
}

async function drain() {
  form.ariaBusy = true;
  status.textContent = "Updating the preview…";
  let drawn = null;
  let fault = null;
  while (waiting.length) {
    const { control, ...edit } = waiting.shift();
    const sent = json.value;
    const body = new FormData(form);
    for (const [name, value] of Object.entries(edit)) body.set(name, value);
    const answer = await ask(body);
    if (answer.detail) {
      fault = { control, message: answer.detail };
    } else if (edit.how && json.value !== sent) {
      // The JSON was typed in meanwhile, so the edit is made again on what it now says.
      waiting.unshift({ control, ...edit });
    } else {
      if (edit.how) json.value = answer.mapping;
      drawn = answer;
      if (!fault?.control) fault = null;
    }
    // After these, entries have other places than the pickers on view say.
    if (["remove", "up", "guess"].includes(edit.how)) waiting.length = 0;
  }
  if (drawn) {
    update(pickers, drawn.pickers);
    update(preview, drawn.preview);
  }
  report(fault);
  form.ariaBusy = false;
}

async function ask(body) {
  try {
    const response = await fetch(form.dataset.redraw, { method: "POST", body });
    const failure = { detail: `The server answered ${response.status} ${response.statusText}.` };
    return await response.json().catch(() => failure);
  } catch {
    return { detail: "The server could not be reached. Your mapping is still on this page." };
  }
}

function report(fault) {
  hasFault = Boolean(fault);
  for (const marked of form.querySelectorAll("[aria-invalid]")) marked.ariaInvalid = null;
  if (fault?.control) fault.control.ariaInvalid = true;
  refusal.textContent = fault?.message ?? "";
  preview.classList.toggle("stale", hasFault);
  status.textContent = fault ? "" : document.getElementById("coverage").textContent;
}

function update(target, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  morphChildren(target, template.content);
}

// Changing only what differs keeps the focus, the scrolling and the open sections.
function morphChildren(parent, model) {
  const wanted = [...model.childNodes];
  const ids = new Set(wanted.map((node) => node.id));
  for (const old of [...parent.children]) if (old.id && !ids.has(old.id)) old.remove();
  wanted.forEach((node, index) => {
    const rest = [...parent.childNodes].slice(index);
    const old = rest.find((other) => other.nodeName === node.nodeName && other.id === node.id);
    if (!old) return parent.insertBefore(node, rest[0] ?? null);
    for (const passed of rest.slice(0, rest.indexOf(old))) {
      if (node.nodeType === Node.ELEMENT_NODE) passed.remove();
      else return parent.insertBefore(node, rest[0]);
    }
    morph(old, node);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function morph(old, node) {
  if (old.nodeType !== Node.ELEMENT_NODE) return (old.nodeValue = node.nodeValue);
  if (old.matches(".control:has([data-typing]:focus)")) return;
  const { value, checked, selectedIndex } = node;
  for (const name of new Set([...old.getAttributeNames(), ...node.getAttributeNames()])) {
    if (name === "open") continue;
    if (node.hasAttribute(name)) old.setAttribute(name, node.getAttribute(name));
    else old.removeAttribute(name);
  }
  if (!old.matches("select")) morphChildren(old, node);
  else if (old.innerHTML !== node.innerHTML) old.innerHTML = node.innerHTML;
  if (old.matches("select") && old.selectedIndex !== selectedIndex) old.selectedIndex = selectedIndex;
  if (old.matches("input, textarea")) Object.assign(old, { value, checked });
}

function send(control, value) {
  const { place } = control.closest("[data-place]").dataset;
  delete control.dataset.typing;
  request({ control, place, how: control.dataset.how, value });
}

pickers.addEventListener("change", ({ target }) => {
  const typed = target.selectedOptions?.[0].dataset.typed;
  if (typed) {
    const input = target.nextElementSibling;
    if (typed === "fixed") input.value = "";
    Object.assign(input.dataset, { how: typed, typing: "" });
    input.hidden = false;
    input.focus();
  } else if (target.type === "checkbox") {
    send(target, target.checked ? "true" : "");
  } else if (target.value || target.dataset.how !== "add") {
    send(target, target.value);
  }
});
pickers.addEventListener("input", ({ target }) => {
  if (target.matches("textarea, input:not([type=checkbox])")) target.dataset.typing = "";
});
pickers.addEventListener("click", ({ target }) => target.matches("button") && send(target, ""));

for (const field of [json, form.elements.set]) {
  field.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(request, 400);
  });
}

// Enter in a picker applies it. Only the button imports.
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("input")) return;
  event.preventDefault();
  if ("typing" in event.target.dataset) {
    event.target.blur();
    event.target.focus();
  }
});

form.addEventListener("submit", async (event) => {
  if (!work) return;
  event.preventDefault();
  await work;
  if (!hasFault) setTimeout(() => form.requestSubmit(event.submitter));
});
