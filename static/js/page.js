// What every page may use: forms that apply on change, and links with a key.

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

document.addEventListener("keydown", (event) => {
  const typing = event.target.closest("input, textarea, select");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  // A key that is held down must not answer for pages that nobody has read.
  if (!(event.repeat && control?.form)) control?.click();
});
