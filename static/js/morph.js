// Draws new HTML over old. An element marked `data-own` is left to whoever fills it.

export function update(target, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  morphChildren(target, template.content);
}

let isUnasked = false;
let isWhole;

// For a change that the reader did not ask for. False if selected text had to stay as it was.
export function follow(target, model) {
  [isUnasked, isWhole] = [true, true];
  try {
    morphChildren(target, model);
  } finally {
    isUnasked = false;
  }
  return isWhole;
}

// A form that will be posted stays whole, with the version that it was opened on.
function isInUse(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    const isSelected = !getSelection().isCollapsed && getSelection().containsNode(node, true);
    isWhole &&= !isSelected;
    return isSelected;
  }
  if (node.matches("input, textarea, select")) return node.matches(":focus, [data-typed]");
  return node.matches("form[method=post][data-typed]");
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
  if (old.nodeType !== Node.ELEMENT_NODE && old.nodeValue === node.nodeValue) return;
  if (isUnasked && isInUse(old)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) return (old.nodeValue = node.nodeValue);
  if (old.matches("[data-own], .control:has([data-typing]:focus)")) return;
  const { value, checked, selectedIndex } = node;
  for (const name of new Set([...old.getAttributeNames(), ...node.getAttributeNames()])) {
    if (name === "open") continue;
    const wanted = node.getAttribute(name);
    if (wanted === null) old.removeAttribute(name);
    else if (wanted !== old.getAttribute(name)) old.setAttribute(name, wanted);
  }
  if (!old.matches("select")) morphChildren(old, node);
  else if (old.innerHTML !== node.innerHTML) old.innerHTML = node.innerHTML;
  if (old.matches("select") && old.selectedIndex !== selectedIndex) old.selectedIndex = selectedIndex;
  if (old.matches("input, textarea")) Object.assign(old, { value, checked });
}
