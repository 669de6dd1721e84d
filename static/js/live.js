// Keeps a page of results up to date, and leaves alone whatever the reader is in the middle of.

import { follow } from "./morph.js";

const POLL_MS = 1500;
const ARRIVING_MS = 60_000;
const main = document.querySelector("main");
const marker = (within = main) => within.querySelector("[data-live]")?.dataset;
let isBehind = false;
let arrivalEnds;

async function text(url) {
  // Uploads that came while the page was open, and lately, mean that more may follow.
  const seconds = Math.min(performance.now(), ARRIVING_MS) / 1000;
  const response = await fetch(url, { headers: { "X-Watched-Seconds": seconds.toFixed(2) } });
  if (!response.ok || response.redirected) throw new Error(response.statusText);
  return response.text();
}

async function refresh() {
  const address = location.href;
  const page = new DOMParser().parseFromString(await text(address), "text/html");
  const fresh = page.querySelector("main");
  if (address !== location.href || !marker(fresh)) return;
  clearTimeout(arrivalEnds);
  arrivalEnds = setTimeout(() => (isBehind ||= main.querySelector("#arriving")), ARRIVING_MS);
  isBehind = !follow(main, fresh);
  document.querySelector("#held").hidden = !isBehind;
  window.htmx?.process(main);
  document.dispatchEvent(new Event("refreshed"));
}

async function poll() {
  const began = performance.now();
  try {
    const isDue = isBehind && getSelection().isCollapsed;
    if (!document.hidden && (isDue || (await text(marker().live)) !== marker().stamp)) await refresh();
  } catch {
    // The server is away, or the login has ended. What is on the page still stands.
  }
  // A slow page is asked for less often, so that watching does not hold up the import.
  setTimeout(poll, Math.max(POLL_MS, 3 * (performance.now() - began)));
}

if (marker()) setTimeout(poll, POLL_MS);
