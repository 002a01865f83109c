// Work belongs to the server. A screen starts a task, keeps its id in the address, and follows it while it is shown.

import { amend, current, withoutArrangements } from "./address.js";
import { forScreen } from "./advice.js";
import { call, search } from "./api.js";
import { button, counted, h, hint, number, problem, show, stack } from "./dom.js";
import { CLIP, PAGE_SIZE, tables } from "./table.js";

const POLL_MS = 250;
const REPEAT_MS = 700; // the same request again within this time is a slip of the finger

export const isGoing = (task) => task.state === "waiting" || task.state === "running";
export const cancel = (task) => call("DELETE", `tasks/${task.id}?limit=0`);

/** Whether pages' scripts are run where that is needed: a choice in the header, for every task. */
export const scripts = {
  get isOn() {
    return localStorage.getItem("scripts") === "on";
  },
  set isOn(value) {
    localStorage.setItem("scripts", value ? "on" : "off");
    dispatchEvent(new Event("scripts"));
  },
  get settings() {
    return this.isOn ? { render: "auto" } : {};
  },
};

/** Starts a task, and returns it without waiting. */
export async function begin(operation, args, settings = {}) {
  const task = await call(
    "POST",
    `${operation}?${search({ wait_ms: 0, limit: 0, ...scripts.settings, ...settings })}`,
    args,
  );
  dispatchEvent(new Event("task"));
  return task;
}

/**
 * The place on a screen for a piece of work that the user starts. It goes on if they leave.
 * `key` names the task in the address, and `ended` hears of it if it ends while it is shown. `instead` draws what the
 * user can do if there is no answer.
 */
export function taskView({ key = "task", ended = () => {}, ...options } = {}) {
  const element = stack();
  let latest = { request: null };

  async function start(operation, args, { settings, address = {}, isStep = key in current().given } = {}) {
    const request = JSON.stringify([operation, args, settings, scripts.isOn]);
    if (request === latest.request && (!latest.isOver || Date.now() - latest.at < REPEAT_MS)) return;
    const own = (latest = { request, at: Date.now() });
    try {
      const task = await begin(operation, args, settings);
      if (!element.isConnected || own !== latest) return;
      amend({ ...withoutArrangements(), ...address, [key]: task.id }, isStep);
      await watch(own, task.id, true);
    } catch (error) {
      show(element, problem(error), options.instead?.());
    } finally {
      own.isOver = true;
    }
  }

  async function watch(own, id, isNew) {
    const found = await follow(element, id, () => own === latest, options);
    if (found && (isNew || found.wasGoing)) ended(found.task);
  }

  const id = current().given[key];
  if (/^\w+$/.test(id ?? ""))
    watch(latest, id, false).catch((error) => show(element, forgotten(error), options.instead?.()));
  return { element, start };
}

const forgotten = (error) =>
  error.status === 404 ? hint("That answer is no longer kept. Run it again; its pages are stored.") : problem(error);

/** Something that a screen reads from the store in order to draw itself. It is given up if the user leaves. */
export function view(name, args, render, options = {}) {
  const element = stack();
  let turn = 0;

  async function load(newArgs = args) {
    const own = ++turn;
    args = newArgs;
    try {
      const { id } = await call("POST", `${name}?wait_ms=0&limit=0`, args);
      const shown = await follow(element, id, () => own === turn, { render, isView: true, ...options });
      if (!shown) await cancel({ id });
    } catch (error) {
      if (own === turn) show(element, problem(error));
    }
  }

  load();
  return Object.assign(element, { load });
}

/** Shows a task's progress and then its answer. Returns null if nobody is looking any more. */
async function follow(element, id, isWanted, options) {
  const { render = tables, limit = PAGE_SIZE, clip = CLIP, summary = false, notices = true, isView = false } = options;
  const poll = () => call("GET", `tasks/${id}?${search({ wait_ms: POLL_MS, limit, clip })}`);
  const [bar, line] = [h("progress", { "aria-label": "Progress" }), h("span")];
  const status = h("div", { class: "row small faint", role: isView ? null : "status" });
  let task = await poll();
  const wasGoing = isGoing(task);
  if (wasGoing && isWanted()) {
    show(status, bar, line, !isView && button("Cancel", () => cancel(task)));
    show(element, status, isView && [...element.children].filter((child) => !child.querySelector(":scope > progress")));
  }
  while (isGoing(task) && isWanted() && element.isConnected) {
    showProgress(task, bar, line);
    task = await poll();
  }
  if (!isWanted() || !element.isConnected) return null;
  if (!isView) dispatchEvent(new Event("task"));
  show(status, summarize(task));
  const answer = (task.state === "done" || (render === tables && task.tables.length > 0)) && render(task);
  show(element, summary && status, notes(task, notices), answer, task.error && options.instead?.());
  return { task, wasGoing };
}

export function showProgress({ state, tally, status, seconds }, bar, line) {
  if (tally.waiting) Object.assign(bar, { max: tally.fetched + tally.waiting, value: tally.fetched });
  else bar.removeAttribute("value");
  const pages = `${number(tally.fetched)} fetched, ${number(tally.waiting)} to go, ${number(tally.failed)} failed`;
  const doing = [(tally.fetched || tally.waiting) && pages, status].filter(Boolean).join(", ") || "Working";
  show(line, state === "waiting" ? "Waiting for another task to end" : `${doing}, ${seconds.toFixed(0)} s`);
}

export const tallied = ({ fetched, reused, failed }) =>
  `${number(fetched)} fetched, ${number(reused)} reused, ${number(failed)} failed`;

function summarize({ tables, changes, tally, seconds }) {
  const rows = tables.reduce((sum, table) => sum + table.total, 0);
  const outcome = [
    (tables.length || !changes) && counted(rows, "row"),
    changes && `${counted(changes, "row")} changed`,
  ];
  return [...outcome, tallied(tally), `${seconds.toFixed(2)} s`].filter(Boolean).join(", ");
}

function notes(task, withNotices) {
  const notice = (text) => h("p", { class: "note" }, forScreen(text));
  return [
    task.error && problem(task.error),
    task.error && task.tables.some((table) => table.total) && hint("These rows had come by then."),
    task.partial.map((why) => h("p", { class: "note partial" }, `Partial answer: ${forScreen(why)}`)),
    withNotices && task.notices.map(notice),
  ];
}
