// Saves a review in place. Whatever happens, no text that was typed and not saved leaves the page.

const panel = () => document.getElementById("review");
const unsaved = () => [...document.querySelectorAll("#review form[data-typed]")];
const REFUSALS = {
  401: "your login has ended.",
  404: "this chain is no longer on view. An upload may have replaced it, or been removed.",
};

async function save(form, button) {
  const request = { method: "POST", body: new FormData(form, button), headers: { "HX-Request": "true" } };
  clearStatus();
  form.inert = true;
  try {
    const response = await fetch(form.action, { ...request, signal: AbortSignal.timeout(30_000) });
    const text = await response.text();
    const isJson = response.headers.get("Content-Type") === "application/json";
    const fresh = new DOMParser().parseFromString(isJson ? "" : text, "text/html").getElementById("review");
    if (fresh) return redraw(fresh, form);
    const cause = isJson ? JSON.parse(text).detail : `the server answered ${response.status}.`;
    refuse(form, REFUSALS[response.status] ?? cause, response.status === 401);
  } catch {
    refuse(form, "the server could not be reached.");
  } finally {
    form.inert = false;
  }
}

// The other forms that were typed in move over as they are, each with the version that it has seen.
function redraw(fresh, sent) {
  const others = unsaved().filter((form) => form !== sent);
  const typing = others.some((form) => form.contains(document.activeElement)) && document.activeElement;
  panel().replaceWith(fresh);
  const answer = fresh.querySelector("[data-typed] textarea") ?? fresh.querySelector("[role=status]");
  for (const form of others) {
    const blank = fresh.querySelector(`[data-on="${CSS.escape(form.dataset.on)}"]:not([data-typed])`);
    if (blank) blank.replaceWith(form);
    else fresh.querySelector("ul").append(form.closest("li"));
    form.closest("details").open = true;
  }
  (typing || answer).focus();
}

function refuse(form, cause, needsLogin = false) {
  const alert = form.querySelector("[role=alert]");
  alert.textContent = `Not saved: ${cause} Your text is still here. `;
  if (needsLogin) {
    const link = { href: panel().dataset.login, target: "_blank", textContent: "Log in, in a new tab" };
    alert.append(Object.assign(document.createElement("a"), link), ", then save again.");
  }
  alert.hidden = false;
  clearStatus();
}

function clearStatus() {
  panel().querySelector("[role=status]").textContent = "";
}

document.addEventListener("submit", (event) => {
  if (!event.target.closest("#review")) return;
  event.preventDefault();
  save(event.target, event.submitter);
});
document.addEventListener("input", ({ target }) => target.closest("#review") && clearStatus());
