// The form's fields are the editor's only state. A picker sends an edit of the mapping to the server,
// which answers with the new JSON and every panel. Edits go one at a time, so none is lost.

import { update } from "./morph.js";
import { Picks } from "./picks.js";

const form = document.getElementById("editor");
const { mapping: json, settled, experiment } = form.elements;
const [questions, pickers, preview, refusal, status, undo, again] =
  "questions pickers preview refusal status undo again".split(" ").map((id) => document.getElementById(id));
const picks = new Picks(form);
const waiting = [];
let work = null;
let typing = null;
let hasFault = false;
let isAsking = false;

function request(edit = {}) {
  waiting.push(edit);
  record();
  for (const list of rivalLists()) list.disabled ||= Boolean(edit.how) || list.madeFor !== json.value;
  work ??= drain().finally(() => {
    work = null;
    loadRivals();
  });
}

function record() {
  picks.record();
  undo.hidden = !picks.canUndo;
  again.hidden = !picks.isChanged;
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
    const answer = await ask(form.dataset.redraw, body);
    if (answer.detail) {
      fault = { control, message: answer.detail };
    } else if (edit.how && json.value !== sent) {
      // The JSON was typed in meanwhile, so the edit is made again on what it now says.
      waiting.unshift({ control, ...edit });
    } else {
      if (edit.how) json.value = answer.mapping;
      record();
      drawn = answer;
      if (!fault?.control) fault = null;
    }
    // After these, entries have other places than the pickers on view say.
    if (["remove", "up", "guess"].includes(edit.how)) waiting.length = 0;
  }
  if (drawn) {
    experiment.placeholder = drawn.experiment;
    update(questions, drawn.questions);
    update(pickers, drawn.pickers);
    update(preview, drawn.preview);
  }
  report(fault);
  form.ariaBusy = false;
}

async function ask(address, body) {
  try {
    const response = await fetch(address, { method: "POST", body });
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
  for (const panel of [questions, preview]) panel.classList.toggle("stale", hasFault);
  showStatus();
}

function showStatus() {
  const open = questions.querySelectorAll(".doubt").length;
  status.textContent = open && !hasFault ? `${open} doubt${open > 1 ? "s" : ""} to settle first` : "";
}

function rivalLists() {
  return [...questions.querySelectorAll(".doubted .rivals"), ...questions.querySelectorAll(".rivals")];
}

// One question at a time, and only while nothing else is asked, so that an edit waits for one at most.
async function loadRivals() {
  if (isAsking || work) return;
  for (const list of rivalLists()) list.disabled = list.madeFor !== json.value;
  const list = rivalLists().find((each) => each.disabled);
  if (!list) return;
  const [sent, body] = [json.value, new FormData(form)];
  body.set("question", list.dataset.question);
  isAsking = true;
  const answer = await ask(form.dataset.rivals, body);
  isAsking = false;
  if (json.value === sent) {
    if (answer.detail) list.textContent = `No other answers could be found. ${answer.detail}`;
    else list.innerHTML = answer.rivals;
    list.madeFor = sent;
  }
  loadRivals();
}

// An answer settles the doubts of its question. One that is not ours brings its own mapping.
questions.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  const question = button.closest(".question");
  const keys = [settled.value, button.dataset.settles, question?.dataset.doubts].join(" ");
  settled.value = [...new Set(keys.split(" "))].filter((key) => key && key !== button.dataset.reopens).join(" ");
  if (button.dataset.mapping) json.value = button.dataset.mapping;
  (question ?? questions.querySelector(".question")).focus({ preventScroll: true });
  request();
});

for (const [button, act] of [[undo, () => picks.undo()], [again, () => picks.startAgain()]]) {
  button.addEventListener("click", async () => {
    await work;
    act();
    document.getElementById("restored").hidden = true;
    request();
  });
}

function send(control, value) {
  const { place } = control.closest("[data-place]").dataset;
  delete control.dataset.typing;
  request({ control, place, reading: form.elements.reading.value, how: control.dataset.how, value });
}

pickers.addEventListener("change", ({ target }) => {
  const typed = target.selectedOptions?.[0].dataset.typed;
  if (target.name === "reading") {
    request({ reading: target.value });
  } else if (typed) {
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

for (const field of [json, experiment, form.elements.set, form.elements.save_as]) {
  field.addEventListener("input", () => {
    picks.save();
    clearTimeout(typing);
    typing = setTimeout(field.name === "save_as" ? record : request, 400);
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
  if (work) {
    event.preventDefault();
    await work;
    if (!hasFault) setTimeout(() => form.requestSubmit(event.submitter));
  } else if (event.submitter?.id === "import") {
    const doubt = questions.querySelector(".doubt button");
    if (!doubt) return picks.markSent();
    event.preventDefault();
    refusal.textContent = "Answer or dismiss each doubt before importing.";
    doubt.focus();
  }
});

// A refused import comes back with what was sent, and a reload must not send it again.
if ("refused" in form.dataset) history.replaceState(null, "");
if (picks.restore()) {
  document.getElementById("restored").hidden = false;
  request();
} else {
  record();
  showStatus();
  loadRivals();
}
