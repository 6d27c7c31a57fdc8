// Keeps the page current. The server renders and escapes everything; this script
// asks for the page again, and changes only what differs. Elements stay, and with
// them the focus, what is being typed and how far a table is scrolled.
"use strict";

const interval = 2000;
const staleAfter = 4000;
const timeout = 10000;
const main = document.querySelector("main");
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

let shownQuery = location.search;
let shownAt = Date.now();
let failed = false;
let request; // the AbortController of the latest refresh
let timer;

// Changing the page

// identity tells which of a parent's old children a new one stands for.
function identity(node) {
  return [node.nodeName, node.id, node.dataset?.key, node.type, node.matches?.("option") && node.value].join();
}

function patch(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (node.nodeType !== Node.ELEMENT_NODE) return void (node.nodeValue = fresh.nodeValue);
  for (const name of node.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  const unused = Map.groupBy(node.childNodes, identity);
  const children = Array.from(fresh.childNodes, (child) => {
    const old = unused.get(identity(child))?.shift();
    if (old) patch(old, child);
    return old ?? child;
  });
  for (const child of Array.from(unused.values()).flat()) child.remove();
  children.forEach((child, i) => {
    if (node.childNodes[i] !== child) node.insertBefore(child, node.childNodes[i] ?? null);
  });
}

// glide lets each row that change moves go smoothly to its new place.
function glide(change) {
  const rows = () => Array.from(main.querySelectorAll("tr[data-key], li[data-key]"));
  const tops = new Map(rows().map((row) => [row, row.offsetTop]));
  change();
  for (const row of reducedMotion.matches ? [] : rows()) {
    const distance = tops.get(row) - row.offsetTop;
    const from = tops.has(row) ? { transform: `translateY(${distance}px)` } : { opacity: 0 };
    if (distance !== 0) row.animate([from, {}], { duration: 600, easing: "ease-in-out" });
  }
}

// fit shrinks a table that is too wide. Below half its size, it scrolls instead.
function fit() {
  const card = document.getElementById("standings");
  const style = document.documentElement.style;
  style.removeProperty("--fit");
  if (card?.scrollWidth > card?.clientWidth) style.setProperty("--fit", Math.max(0.5, (0.99 * card.clientWidth) / card.scrollWidth));
}

function show(page) {
  const focused = document.activeElement;
  const chosen = focused?.value;
  document.title = page.title;
  glide(() => patch(main, page.querySelector("main")));
  fit();
  if (focused !== document.activeElement) focused?.focus({ preventScroll: true });
  if (shownQuery !== location.search) return main.querySelector("form")?.reset();
  // A browser chooses another option by itself as options come and go. A menu that
  // has the focus may be open, so it keeps what its user has reached.
  for (const menu of main.querySelectorAll("select")) {
    const keeps = menu === focused && Array.from(menu.options).some((option) => option.value === chosen);
    const value = keeps ? chosen : menu.querySelector("[selected]").value;
    if (menu.value !== value) menu.value = value;
  }
}

// Asking the server

async function fetchPage(signal) {
  // Not location.href: fetch refuses an address with a password in it.
  const address = location.origin + location.pathname + location.search;
  const response = await fetch(address, { signal: AbortSignal.any([signal, AbortSignal.timeout(timeout)]) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.status >= 500 || !page.getElementById("status")) throw new Error(response.statusText);
  return page;
}

// refresh takes the place of any that is under way or planned.
async function refresh() {
  clearTimeout(timer);
  request?.abort();
  const { signal } = (request = new AbortController());
  if (document.hidden) return;
  try {
    const page = await fetchPage(signal);
    // A link that moves while it is pressed would lose its click.
    while (main.querySelector("a:active")) await new Promise((resume) => setTimeout(resume, 100));
    signal.throwIfAborted();
    show(page);
    [shownQuery, shownAt, failed] = [location.search, Date.now(), false];
  } catch {
    if (signal.aborted) return;
    failed = true;
  }
  showStatus();
  timer = setTimeout(refresh, interval);
}

function showStatus() {
  const seconds = Math.floor((Date.now() - shownAt) / 1000);
  const stale = failed || Date.now() - shownAt > staleAfter;
  const indicator = document.getElementById("status");
  const className = stale ? "stale" : "live";
  if (indicator.className !== className) Object.assign(indicator, { className, textContent: stale ? "Reconnecting" : "Live" });
  const [unit, length] = Object.entries({ day: 86400, hour: 3600, minute: 60 }).find(([, n]) => seconds >= 2 * n) ?? ["second", 1];
  const age = new Intl.RelativeTimeFormat("en").format(-Math.floor(seconds / length), unit);
  Object.assign(document.getElementById("age"), { hidden: !stale, textContent: stale ? `Not live. Last updated ${age}.` : "" });
}

// A menu changes the page in place, so that it keeps the focus.
document.addEventListener("change", ({ target }) => {
  if (!target.matches("select")) return;
  const query = new URLSearchParams(Array.from(new FormData(target.form)).filter(([, value]) => value !== ""));
  history.pushState(null, "", "?" + query);
  refresh();
});
addEventListener("popstate", refresh);
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  shownQuery = null; // The browser has kept the page as it was left, with its form.
  refresh();
});
document.addEventListener("visibilitychange", refresh);
addEventListener("resize", fit);

fit();
const sought = main.querySelector("[aria-current]");
if (sought?.getBoundingClientRect().bottom > innerHeight) sought.scrollIntoView({ block: "center" });
showStatus();
setInterval(() => document.hidden || showStatus(), 500);
timer = setTimeout(refresh, interval);
