// What every page may use: forms that apply on change, menus, and links with a key.

document.addEventListener("change", (event) => {
  const form = event.target.form;
  const applies = event.target.closest("[data-submit-on-change]");
  if (form && applies && event.target.type !== "search") {
    form.requestSubmit();
  }
});

// Empty fields stay out of the address.
document.addEventListener(
  "formdata",
  ({ target, formData }) => {
    if (target.method !== "get") return;
    const filled = [...formData].filter(([, value]) => value !== "");
    for (const name of new Set(formData.keys())) formData.delete(name);
    for (const [name, value] of filled) formData.append(name, value);
  },
  true,
);

// A login in another tab has ended the token that this page came with.
document.addEventListener(
  "formdata",
  ({ formData }) => {
    const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
    if (token && formData.has("csrfmiddlewaretoken")) formData.set("csrfmiddlewaretoken", token);
  },
  true,
);

// Marks a field, and its form, that no longer show what the server sent.
document.addEventListener("input", ({ target }) => {
  for (const typed of [target, target.form]) typed?.toggleAttribute("data-typed", true);
});

// What is typed in a `data-guarded` form is not dropped in silence. If it has an id, it is carried
// across another form's post to this page, with the version that it was opened on. Else leaving asks.
// `data-unsaved` marks one that came from the server with such text, as a preview does.
const unsavedForms = () => [...document.querySelectorAll("form[data-guarded]:is([data-typed], [data-unsaved])")];
const safeForms = new Set();
const unfold = (field) => field.closest("details")?.toggleAttribute("open", true);

addEventListener("submit", ({ target, defaultPrevented }) => {
  if (defaultPrevented) return;
  safeForms.add(target);
  if (target.method !== "post" || target.getAttribute("action") !== location.pathname) return;
  for (const form of unsavedForms().filter((other) => other.id && other !== target)) {
    sessionStorage.setItem(`typed ${form.id}`, JSON.stringify([...new FormData(form)]));
    safeForms.add(form);
  }
});
// The address holds a previewed form, so from the preview's own links Back restores it.
addEventListener("click", ({ target }) => {
  if (!target.closest("[data-leads-back] a")) return;
  for (const form of document.querySelectorAll("[data-unsaved]:not([data-typed])")) safeForms.add(form);
});
addEventListener("beforeunload", (event) => {
  if (unsavedForms().some((form) => !safeForms.has(form))) event.preventDefault();
  safeForms.clear();
});
for (const form of document.querySelectorAll("form[data-guarded][id]")) {
  const carried = JSON.parse(sessionStorage.getItem(`typed ${form.id}`));
  if (!carried) continue;
  sessionStorage.removeItem(`typed ${form.id}`);
  for (const [name, value] of carried) form.elements[name].value = value;
  form.toggleAttribute("data-typed", true);
  unfold(form);
}
document.addEventListener("invalid", ({ target }) => unfold(target), true);

// A key pressed twice would answer the same question again or, on a quick server, the next one unread.
const DOUBLE_PRESS_MS = 400; // From the first press, which began this page's clock.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.hasAttribute("data-once")) return;
  if (form.hasAttribute("aria-busy") || performance.now() < DOUBLE_PRESS_MS) return event.preventDefault();
  form.setAttribute("aria-busy", "true");
  setTimeout(() => form.removeAttribute("aria-busy"), 5000); // The user may have stopped it.
});

// Tells tables.css which of a table's held columns lie over others.
function markCovered() {
  for (const table of document.querySelectorAll(".scroll > .figures")) {
    const [box, main] = [table.parentElement, table.querySelector("thead .main")];
    const end = main?.previousElementSibling?.getBoundingClientRect().right + main?.offsetWidth;
    table.toggleAttribute("data-covers-left", box.scrollLeft > 0);
    table.toggleAttribute("data-covers-right", end > box.getBoundingClientRect().right + 1);
  }
}
for (const type of ["DOMContentLoaded", "resize", "scroll", "toggle"]) addEventListener(type, markCovered, true);

// An arrow changes a closed list at once, which would load a page for each option that it passes.
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (key !== "ArrowDown" && key !== "ArrowUp") return;
  if (!target.matches("select") || !target.closest("[data-submit-on-change]") || !target.showPicker) return;
  event.preventDefault();
  target.showPicker();
});

// A menu closes on Escape, and when a click or the focus goes elsewhere.
const openMenus = () => document.querySelectorAll("details.menu[open]");
for (const type of ["click", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    for (const menu of openMenus()) menu.open = menu.contains(target);
  });
}
document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  for (const menu of openMenus()) {
    menu.querySelector("summary").focus();
    menu.open = false;
  }
});

document.addEventListener("keydown", (event) => {
  const typing = event.target.closest("input, textarea, select");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  // A key that is held down must not answer for pages that nobody has read.
  if (!(event.repeat && control?.form)) control?.click();
});
