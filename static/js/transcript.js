// A long text scrolls in its box. Each box opens at what is marked in it.

for (const box of document.querySelectorAll(".boxed")) {
  const mark = box.querySelector("mark");
  if (!mark) continue;
  const below = mark.getBoundingClientRect().bottom - box.getBoundingClientRect().bottom;
  if (below > 0) box.scrollTop += below + box.clientHeight / 2;
}
