import { current, route } from "./address.js";
import { call, setToken } from "./api.js";
import { card, field, form, h, hint, problem, show, tick } from "./dom.js";
import ask from "./screens/ask.js";
import bookmarks from "./screens/bookmarks.js";
import extract from "./screens/extract.js";
import find from "./screens/find.js";
import page from "./screens/page.js";
import query from "./screens/query.js";
import site from "./screens/site.js";
import tasks, { runningCount } from "./screens/tasks.js";
import watches from "./screens/watches.js";
import { scripts } from "./tasks.js";

const SCREENS = new Map([
  ["extract", ["Extract", extract]],
  ["query", ["Query", query]],
  ["ask", ["Ask", ask]],
  ["site", ["Sites", site]],
  ["page", ["Page", page]],
  ["find", ["Find", find]],
  ["watches", ["Watches", watches]],
  ["bookmarks", ["Bookmarks", bookmarks]],
  ["tasks", ["Tasks", tasks]],
]);
const main = document.querySelector("main");
const links = new Map();

function navigate(about) {
  if (!SCREENS.has(current().screen)) history.replaceState(null, "", route("extract"));
  const { screen, given } = current();
  const [title, build] = SCREENS.get(screen);
  const hadFocus = main.contains(document.activeElement);
  document.title = `${title} · Squeal`;
  for (const leftover of document.querySelectorAll("#toast, dialog")) leftover.remove();
  pointLinks();
  show(main, build(given, about));
  if (hadFocus && !main.contains(document.activeElement)) main.focus({ preventScroll: true });
}

/** A section's link leads back to what was last shown there, and from within the section to its start. */
function pointLinks() {
  const { screen } = current();
  sessionStorage.setItem(`last ${screen}`, location.hash);
  for (const [name, link] of links) {
    link.href = (name !== screen && sessionStorage.getItem(`last ${name}`)) || route(name);
    link.ariaCurrent = name === screen ? "page" : null;
  }
}

function drawHeader(about) {
  for (const [name, [title]] of SCREENS) links.set(name, h("a", {}, title, name === "tasks" && [" ", runningCount()]));
  show(document.querySelector("header nav"), [...links.values()]);
  const running = tick("Run scripts", "scripts", scripts.isOn, {
    onchange: ({ target }) => (scripts.isOn = target.checked),
  });
  running.title = "Open a page in a browser if it is empty without its scripts";
  addEventListener("scripts", () => (running.control.checked = scripts.isOn));
  const store = about.store.split(/[\\/]/).pop() + (about.offline ? ", offline" : "");
  show(
    document.querySelector("#options"),
    !about.offline && running,
    h("span", { class: "faint", title: about.store }, store),
  );
}

function askForToken() {
  function submit({ token }) {
    setToken(token.trim().split("token=").pop());
    start();
  }
  const command = h("code", {}, "squeal serve");
  const entry = form("Open", submit, field("Address or token", "token", "", { required: true, type: "password" }));
  const advice = hint("Open the address that ", command, " printed, or paste it here.");
  show(main, card("This browser has no valid token", advice, entry));
}

async function start() {
  try {
    const about = await call("GET", "about");
    drawHeader(about);
    onhashchange = () => navigate(about);
    addEventListener("amended", pointLinks);
    navigate(about);
  } catch (error) {
    if (error.status === 401) askForToken();
    else show(main, problem(error));
  }
}

/** Another site could open this page with a false token, so the saved one gives way only to one that works. */
async function takeTokenFromAddress() {
  const given = new URLSearchParams(location.search).get("token");
  if (!given) return;
  history.replaceState(null, "", location.pathname + location.hash);
  const headers = { Authorization: `Bearer ${encodeURIComponent(given)}` };
  if ((await fetch("api/about", { headers })).ok) setToken(given);
}

document.querySelector("#skip").onclick = () => main.focus();
await takeTokenFromAddress();
start();
