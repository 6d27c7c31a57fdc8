// Keeps the page current. The server renders and escapes everything; this
// script asks for the same page again and swaps in the parts marked data-live.
"use strict";

const interval = 2000;
const patience = 10000;
const indicator = document.getElementById("status");
const calm = matchMedia("(prefers-reduced-motion: reduce)");

function showStatus(text, className) {
  if (indicator.textContent !== text) Object.assign(indicator, { textContent: text, className });
}

async function fetchPage() {
  // Not location.href: fetch refuses an address with a password in it.
  const address = location.origin + location.pathname + location.search;
  const response = await fetch(address, { signal: AbortSignal.timeout(patience) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.status >= 500 || !page.getElementById("status")) throw new Error(response.statusText);
  return page;
}

// outline names the live parts, which differ when a board comes or goes.
function outline(page) {
  return Array.from(page.querySelectorAll("[data-live]"), (part) => part.id).join();
}

function keyed(part) {
  return new Map(Array.from(part.querySelectorAll("[data-key]"), (item) => [item.dataset.key, item]));
}

// swap keeps the keyboard's focus, and lets each row glide to its new place.
function swap(part, fresh) {
  const focused = part.contains(document.activeElement) && document.activeElement.closest("[data-key]")?.dataset.key;
  const tops = new Map(Array.from(keyed(part), ([key, item]) => [key, item.offsetTop]));
  const scrolled = part.querySelector(".card")?.scrollLeft;
  part.replaceChildren(...fresh.childNodes);
  if (scrolled) part.querySelector(".card")?.scrollTo(scrolled, 0);
  for (const [key, item] of keyed(part)) {
    if (key === focused) (item.querySelector("a") ?? item).focus({ preventScroll: true });
    const distance = tops.get(key) - item.offsetTop;
    if (calm.matches || distance === 0) continue;
    const from = tops.has(key) ? { transform: `translateY(${distance}px)` } : { opacity: 0 };
    item.animate([from, {}], { duration: 600, easing: "ease-in-out" });
  }
}

function update(page) {
  if (outline(page) !== outline(document)) return location.reload();
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    // A menu that has the focus may be open.
    if (part !== document.activeElement && part.innerHTML !== fresh.innerHTML) swap(part, fresh);
  }
}

async function refresh() {
  try {
    if (!document.hidden) {
      update(await fetchPage());
      showStatus("Live", "live");
    }
  } catch {
    showStatus("Reconnecting", "stale");
  }
  setTimeout(refresh, interval);
}

document.addEventListener("change", ({ target }) => {
  if (target.matches("select")) target.form.requestSubmit();
});
showStatus("Live", "live");
setTimeout(refresh, interval);
