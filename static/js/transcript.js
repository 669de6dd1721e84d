// Each box that scrolls opens at what matters in it, and selected text can be followed.

for (const box of document.querySelectorAll(".boxed")) {
  const mark = box.querySelector("mark:has([id^=fact-])") ?? box.querySelector("mark");
  if (!mark) continue;
  const below = mark.getBoundingClientRect().bottom - box.getBoundingClientRect().bottom;
  if (below > 0) box.scrollTop += below + box.clientHeight / 2;
}

// The stage that lost it, beside the one before.
const stages = document.querySelector(".stages.across");
const opening = stages && document.getElementById(stages.dataset.opening);
if (opening) {
  const beyond = opening.getBoundingClientRect().right - stages.getBoundingClientRect().right;
  if (beyond > 0) stages.scrollLeft += beyond + stages.clientWidth / 2 - opening.offsetWidth;
}

const form = document.getElementById("follow-phrase");
const button = document.getElementById("follow-this");

// The selected words, if they lie within one text.
function selected() {
  const selection = getSelection();
  const within = selection.rangeCount && selection.getRangeAt(0).commonAncestorContainer;
  const passageOf = (node) => (node?.closest ? node : node?.parentElement)?.closest(".passage");
  // A triple click ends at the very start of whatever comes next.
  const passage = passageOf(within) ?? (!selection.focusOffset && passageOf(selection.anchorNode));
  return passage ? selection.toString().replace(/\s+/g, " ").trim() : "";
}

function offer() {
  const length = selected().length;
  button.hidden = !length;
  if (!length) return;
  button.disabled = length > form.phrase.maxLength;
  button.firstChild.textContent = button.disabled ? "Too long to follow " : "Follow this ";
  const end = getSelection().getRangeAt(0).getBoundingClientRect();
  const room = document.documentElement.clientWidth - button.offsetWidth - 8;
  button.style.left = `${scrollX + Math.max(Math.min(end.left, room), 8)}px`;
  button.style.top = `${scrollY + end.bottom + 6}px`;
}

if (form) {
  document.addEventListener("selectionchange", offer);
  document.addEventListener("scroll", offer, true);
  // Pressing the button must not clear the selection.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", () => {
    if (!selected()) return;
    form.phrase.value = selected();
    form.requestSubmit();
  });
}
