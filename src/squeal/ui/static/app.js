// The address holds each page's state after the #, so it can be shared. Opening one never fetches or runs anything.

import { call, setToken } from "./api.js";
import { card, field, form, h, hint, show } from "./dom.js";
import bookmarks from "./pages/bookmarks.js";
import find from "./pages/find.js";
import page from "./pages/page.js";
import query from "./pages/query.js";
import site from "./pages/site.js";

const PAGES = new Map(Object.entries({ query, page, site, find, bookmarks }));
const main = document.querySelector("main");

function navigate(about) {
  const [, asked, search] = location.hash.match(/^#?\/?([^?]*)(.*)/s);
  const name = PAGES.has(asked) ? asked : "query";
  for (const link of document.querySelectorAll("header nav a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · Squeal`;
  }
  show(main, PAGES.get(name)(Object.fromEntries(new URLSearchParams(search)), about));
  scrollTo(0, 0);
}

function askForToken() {
  function submit({ token }) {
    setToken(token.trim().split("token=").pop());
    start();
  }
  const command = h("code", {}, "squeal serve");
  const entry = form("Open", submit, field("Address or token", "token", "", { required: true, type: "password" }));
  show(
    main,
    card(
      "This browser has no valid token",
      hint("Open the address that ", command, " printed, or paste it here."),
      entry,
    ),
  );
}

async function start() {
  try {
    const about = await call("GET", "about");
    const store = document.querySelector("#store");
    store.textContent = about.store.split(/[\\/]/).pop() + (about.offline ? ", offline" : "");
    store.title = about.store;
    onhashchange = () => navigate(about);
    navigate(about);
  } catch (error) {
    if (error.status === 401) askForToken();
    else show(main, h("pre", { class: "note error" }, error.message));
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

await takeTokenFromAddress();
start();
