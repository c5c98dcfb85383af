// What pages do beyond HTML: the theme, figures on hover, searching a site, and live updates.
"use strict";

const root = document.documentElement;
const find = (selector) => document.querySelector(selector);

// The theme is set before the page is drawn. A browser may forbid storage, and then forgets it.
try {
  root.dataset.theme = localStorage.getItem("benchledger-theme") ?? "";
} catch {}

function offerTheme() {
  const button = find("#theme");
  const other = () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    return dark ? "light" : "dark";
  };
  const label = () => {
    button.textContent = other() === "dark" ? "Dark" : "Light";
    button.ariaLabel = `Use the ${other()} theme`;
  };
  button.addEventListener("click", () => {
    root.dataset.theme = other();
    label();
    try {
      localStorage.setItem("benchledger-theme", root.dataset.theme);
    } catch {}
  });
  label();
  button.hidden = false;
}

// explore shows the figures of the point that is nearest the pointer, or that the arrow keys reach.
function explore(plot, chosen) {
  const tip = Object.assign(document.createElement("div"), { className: "tip", role: "status", hidden: true });
  plot.append(tip);
  const dots = [...plot.querySelectorAll(".dot")].map((element) => {
    const title = element.querySelector("title");
    element.ariaLabel = title.textContent;
    title.remove(); // or the browser would show it too
    return { element, share: parseFloat(element.getAttribute("x")) / 100, y: parseFloat(element.getAttribute("y")) };
  }).sort((a, b) => a.share - b.share);
  const area = () => plot.firstElementChild.getBoundingClientRect();
  let current;
  const show = (dot) => {
    current?.element.classList.remove("pointed");
    current = dot;
    tip.hidden = !dot;
    if (!dot) return;
    dot.element.classList.add("pointed");
    tip.textContent = dot.element.ariaLabel;
    const inner = area(), outer = plot.getBoundingClientRect();
    const x = inner.left - outer.left + dot.share * inner.width;
    tip.style.left = `${Math.max(4, x + tip.offsetWidth + 18 > outer.width ? x - tip.offsetWidth - 14 : x + 14)}px`;
    tip.style.top = `${Math.max(4, inner.top - outer.top + dot.y - tip.offsetHeight / 2)}px`;
  };
  const nearest = (event) => {
    const { left, top, width } = area();
    const distance = (dot) => Math.hypot(left + dot.share * width - event.clientX, (top + dot.y - event.clientY) / 3);
    return dots.reduce((best, dot) => (distance(dot) < distance(best) ? dot : best), dots[0]);
  };
  const open = () => {
    const link = current?.element.closest("a");
    if (link) location.assign(link.getAttribute("href"));
  };
  plot.addEventListener("pointermove", (event) => event.pointerType === "touch" || show(nearest(event)));
  plot.addEventListener("pointerleave", (event) => event.pointerType === "touch" || show());
  plot.addEventListener("blur", () => show());
  plot.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const dot = nearest(event); // a first tap shows it, and a second opens it
    if (dot === current) open();
    else show(dot);
  });
  plot.addEventListener("keydown", (event) => {
    const last = dots.length - 1, at = current ? dots.indexOf(current) : dots.length;
    const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
    if (event.key === "Enter") open();
    if (event.key === "Escape") show();
    if (next === undefined || event.altKey) return;
    event.preventDefault();
    show(dots[Math.min(Math.max(next, 0), last)]);
  });
  if (chosen) show(dots.find((dot) => identify(dot.element) === chosen));
}

// identify tells a point from the others on a newer page, where its place and its verdict may differ.
const identify = (dot) => dot && `${dot.closest("a")?.getAttribute("href")} ${dot.ariaLabel.split("\n", 2)[0]}`;

function enliven(chosen) {
  document.querySelectorAll(".plot").forEach((plot) => explore(plot, chosen));
  for (const code of document.querySelectorAll("[data-embed]")) {
    const page = new URL(code.dataset.leads ?? find("main").dataset.self ?? location.href, location.href);
    code.textContent = `[![${code.dataset.embed}](${code.previousElementSibling.href})](${page})`;
  }
}

// filter searches a site, where nothing answers a form. The text is kept in the address, so that Back finds it there.
function filter(input) {
  const apply = () => {
    const wanted = input.value.trim().toLowerCase();
    const glob = new RegExp(`^${wanted.replace(/[^\w\s*?]/g, (c) => (c < "\x7f" ? `\\${c}` : c)).replace(/\*+/g, ".*").replaceAll("?", ".")}$`, "s");
    const rows = [...document.querySelectorAll("#found tbody tr")];
    for (const row of rows) {
      const [name, all] = [row.cells[0].firstChild, row.cells[0]].map((node) => node.textContent.toLowerCase());
      row.hidden = !glob.test(name) && !all.includes(wanted);
    }
    find("#unmatched")?.toggleAttribute("hidden", rows.some((row) => !row.hidden));
  };
  input.addEventListener("input", () => {
    history.replaceState(null, "", `#${new URLSearchParams({ q: input.value })}`);
    apply();
  });
  input.value = new URLSearchParams(location.hash.slice(1)).get("q") ?? "";
  apply();
}

async function get(address) {
  const answer = await fetch(address);
  if (answer.status === 401) location.reload(); // which asks for a token
  if (!answer.ok) throw new Error(answer.statusText);
  return answer.text();
}

const getPage = async (address) => new DOMParser().parseFromString(await get(address), "text/html");

// replace puts in a newer page, keeping what the reader has opened, typed, focused, scrolled to and pointed at.
function replace(fresh) {
  const old = find("main"), focused = old.contains(document.activeElement) ? document.activeElement : null;
  const twin = (element) => element.id && fresh.querySelector(`#${element.id}`);
  for (const details of old.querySelectorAll("details")) twin(details)?.toggleAttribute("open", details.open);
  const chosen = identify(old.querySelector(".pointed")), { scrollX, scrollY } = window;
  const place = (element) => element.closest("[id]").id;
  const scrolled = new Map([...old.querySelectorAll(".scroll")].filter((e) => e.scrollLeft).map((e) => [place(e), e.scrollLeft]));
  old.replaceWith(fresh);
  for (const element of fresh.querySelectorAll(".scroll")) element.scrollLeft = scrolled.get(place(element)) ?? 0;
  scrollTo(scrollX, scrollY);
  for (const input of old.querySelectorAll("input[id]")) if (twin(input)) twin(input).value = input.value;
  enliven(chosen);
  if (focused) {
    const same = twin(focused) || [...fresh.querySelectorAll("a")].find((a) => a.getAttribute("href") === focused.getAttribute("href"));
    same?.focus({ preventScroll: true });
  }
}

// follow keeps the page current. A verdict event updates it at once; a run that
// changes nothing causes none, so the log's position is asked for now and then too.
// Without a url, the page is of the past, and only waits for what is still being worked out.
function follow(url, address) {
  const status = find("#live") ?? document.createElement("span");
  const say = (on) => {
    status.textContent = on ? "Live" : "Offline";
    status.classList.toggle("on", on);
  };
  let source, timer, busy = false, again = false;
  const soon = (delay) => {
    timer ??= setTimeout(refresh, delay);
  };
  async function refresh() {
    timer = undefined;
    if (document.hidden) return;
    if (busy) return void (again = true);
    busy = true;
    try {
      const { position, behind } = find("main").dataset, { reader } = document.body.dataset;
      if (reader && JSON.parse(await get("reader.json")) !== reader) return location.reload(); // signed out, where anyone may read
      if (behind !== undefined || (await get("position.json")) !== position) {
        const page = await getPage(address);
        if (!page.querySelector("header nav") !== !find("header nav")) return location.reload(); // the ledger's first project has come
        replace(page.querySelector("main"));
      }
      if (source?.readyState === EventSource.CLOSED) listen();
    } catch {
      say(false);
    }
    busy = false;
    if (again || "behind" in find("main").dataset) soon(1000);
    again = false;
  }
  // A browser has few connections to a server, so a hidden tab gives up its own.
  function listen() {
    source?.close();
    if (document.hidden) return;
    source = new EventSource(url);
    source.onopen = () => (say(true), soon(0));
    source.onerror = () => (say(false), soon(500));
    source.onmessage = () => soon(200);
  }
  if (!url) return soon(1000);
  document.addEventListener("visibilitychange", listen);
  addEventListener("pagehide", () => source?.close());
  setInterval(() => soon(0), 5000);
  listen();
}

addEventListener("DOMContentLoaded", async () => {
  offerTheme();
  enliven();
  if (find("[data-filter]")) filter(find("[data-filter]"));
  const { self } = find("main").dataset, { events } = document.body.dataset;
  let fuller;
  try {
    while (find("main").dataset.fuller && find("main").dataset.fuller !== fuller) {
      fuller = find("main").dataset.fuller;
      replace((await getPage(fuller)).querySelector("main"));
    }
  } catch {} // the page still has a link to it
  if (events || "behind" in find("main").dataset) follow(events, fuller ?? self ?? location.href);
});
