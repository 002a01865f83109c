// The list of the work that the server is doing, or has done since it started.

import { call } from "../api.js";
import { button, card, counted, h, hint, link, problem, shortened, show, stack } from "../dom.js";
import { badge } from "../table.js";
import { cancel, isGoing, showProgress, tallied } from "../tasks.js";

const BUSY_MS = 700;
const IDLE_MS = 5000;
const WITHOUT_ROWS = new Set(["crawl", "audit", "fetch", "fetch_files"]); // their tables hold summaries, not only results

const onQuery =
  (verb) =>
  (task, { sql }) => [verb, sql, "query", { sql, task }];
const onFind = (verb, what) => (task, args) => [
  verb,
  String(Object.values(args)[0]),
  "find",
  { what, ...args, urls: args.urls?.join(" "), task },
];
const onSite =
  (verb, view) =>
  (task, { url, scope, max_pages, depth }) => [
    verb,
    url,
    "site",
    { url, view, [view ?? "crawl"]: task, ...(!view && { scope, max_pages, depth }) },
  ];
const onExtract =
  (name) =>
  (task, { url, table, all_pages }) => ["Extract", url, "extract", { url, table, [`all_${name}`]: all_pages && task }];
const onWatch = (task, { name }) => ["Watch", name, "watches", { name, task }];
const onBookmarks =
  (verb, view) =>
  (task, { owner }) => [verb, owner ?? "me", "bookmarks", { view, owner, task }];

/** For each operation, what to call a task of it, and the screen that shows it. */
const PLACES = {
  query: onQuery("Query"),
  plan: onQuery("Plan"),
  ask: (task, { question, site, folder }) => [
    "Ask",
    question,
    "ask",
    { question, site: site?.join(" "), folder: folder?.[0], task },
  ],
  similar: onFind("Similar pages", "similar"),
  homepage: onFind("Home page", "homepage"),
  moved: onFind("Moved page", "moved"),
  search: onFind("Search", "search"),
  crawl: onSite("Crawl"),
  check: onSite("Check", "check"),
  audit: onSite("Audit", "audit"),
  extract: onExtract("records"),
  table: onExtract("table"),
  pick: (task, { url, fields, records, all_pages }) => [
    "Extract",
    url,
    "extract",
    { url, view: "pick", fields: JSON.stringify(fields), records, all_picked: all_pages && task },
  ],
  fetch: (task, { url }) => ["Fetch", url, "page", { url, task }],
  fetch_files: (task, { url }) => ["Fetch styles and pictures", url, "page", { url, view: "copy" }],
  start_watch: onWatch,
  run_watch: onWatch,
  review: onBookmarks("Check bookmarks", "check"),
  recommend: onBookmarks("Recommend", "recommendations"),
};

const listeners = new Map(); // by the element that each draws, for as long as that is shown
let timer = null;

async function poll() {
  clearTimeout(timer);
  const reply = await call("GET", "tasks").catch((error) => ({ error, tasks: [] }));
  for (const [element, draw] of listeners) {
    if (element.isConnected) draw(reply);
    else listeners.delete(element);
  }
  clearTimeout(timer);
  timer = setTimeout(poll, reply.tasks.some(isGoing) ? BUSY_MS : IDLE_MS);
}

function following(element, draw) {
  listeners.set(element, draw);
  poll();
  return element;
}

addEventListener("task", poll);

/** The number of tasks that are going on, for the header. */
export function runningCount() {
  const element = h("span", { class: "badge count", hidden: true });
  return following(element, ({ tasks }) => {
    const count = tasks.filter(isGoing).length;
    Object.assign(element, { hidden: !count, textContent: count, title: `${count} running` });
  });
}

export default function tasks() {
  const list = stack();
  const entries = new Map(); // kept from poll to poll, so that a click or the focus is not lost with its element

  function draw({ tasks, error }) {
    if (error || !tasks.length)
      return show(
        list,
        error
          ? problem(error)
          : hint("None yet. Crawls, checks and queries show here, and go on when you leave their screen."),
      );
    const goingFirst = tasks.toSorted((a, b) => isGoing(b) - isGoing(a));
    const elements = goingFirst.map((task) => {
      if (!entries.has(task.id)) entries.set(task.id, entry(task));
      return entries.get(task.id)(task);
    });
    if (elements.length !== list.children.length || elements.some((one, n) => one !== list.children[n]))
      show(list, elements);
  }

  return card("Tasks", following(list, draw));
}

/** Returns the function that brings a task's entry up to date. */
function entry({ id, operation, arguments: args, started_at }) {
  const [verb, subject, ...place] = PLACES[operation]?.(id, args) ?? [operation, "", "tasks"];
  const [bar, line, state] = [h("progress", { "aria-label": "Progress" }), h("span"), h("span")];
  const stop = button("Cancel", () => cancel({ id }).then(poll), { class: "push" });
  const title = link([h("strong", {}, verb), " ", shortened(subject.replace(/\s+/g, " "), 140)], ...place);
  const began = new Date(started_at * 1000).toLocaleString(undefined, { dateStyle: "short", timeStyle: "short" });
  const element = h(
    "article",
    { class: "task" },
    h("p", {}, title),
    h("div", { class: "row small faint" }, state, began, bar, line, stop),
  );

  return (task) => {
    const rows = WITHOUT_ROWS.has(operation) ? "" : `${counted(task.rows, "row")}, `;
    if (!isGoing(task) && document.activeElement === stop) title.focus();
    bar.hidden = stop.hidden = !isGoing(task);
    show(state, badge(task.state === "done" && task.partial.length ? "partial" : task.state));
    if (isGoing(task)) showProgress(task, bar, line);
    else
      show(
        line,
        task.error?.message.split("\n")[0] ??
          task.partial[0] ??
          `${rows}${tallied(task.tally)}, ${task.seconds.toFixed(1)} s`,
      );
    return element;
  };
}
