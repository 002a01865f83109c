// Runs an operation, and shows its progress, its notes and then its answer.

import { call } from "./api.js";
import { button, counted, h, show } from "./dom.js";
import { CLIP, tables } from "./table.js";

const POLL_MS = 250;

export function taskView() {
  const element = h("div", { class: "stack" });
  const status = h("div", { class: "row faint", role: "status" });
  const fail = (error) => show(element, h("pre", { class: "note error", role: "alert" }, error.message));
  let latest = 0;

  async function run(operation, args, { render = tables, limit = 100, summary = false, notices = true } = {}) {
    const turn = ++latest;
    const window = `wait_ms=${POLL_MS}&limit=${limit}&clip=${CLIP}`;
    const listening = new AbortController();
    try {
      let task = await call("POST", `${operation}?${window}`, args);
      const path = `tasks/${task.id}`;
      const line = h("span");
      const bar = h("progress");
      const cancel = () => call("DELETE", `${path}?limit=0`);
      if (isGoing(task)) {
        addEventListener("pagehide", cancel, { signal: listening.signal });
        show(
          status,
          bar,
          line,
          h(
            "span",
            { class: "small" },
            button("Cancel", () => cancel().catch(fail)),
          ),
        );
        show(element, status);
      }
      while (isGoing(task)) {
        showProgress(task, bar, line);
        // Nobody could see or cancel it any more, and it would keep the next one waiting.
        task = turn === latest && element.isConnected ? await call("GET", `${path}?${window}`) : await cancel();
      }
      if (turn !== latest || !element.isConnected) return null;
      show(status, summarize(task));
      const answer = (task.state === "done" || render === tables) && render(task);
      show(element, summary && status, notes(task, notices), answer);
      return task;
    } catch (error) {
      if (turn === latest) fail(error);
      return null;
    } finally {
      listening.abort();
    }
  }

  return { element, run, fail };
}

const isGoing = (task) => task.state === "waiting" || task.state === "running";

function showProgress({ state, tally, status, seconds }, bar, line) {
  if (tally.waiting) Object.assign(bar, { max: tally.fetched + tally.waiting, value: tally.fetched });
  else bar.removeAttribute("value");
  const pages = `${tally.fetched} fetched, ${tally.waiting} to go, ${tally.reused} reused, ${tally.failed} failed`;
  const doing = [(tally.fetched || tally.waiting) && pages, status].filter(Boolean).join(", ") || "Working";
  show(line, state === "waiting" ? "Waiting for another task to end" : `${doing}, ${seconds.toFixed(0)} s`);
}

function summarize({ tables, changes, tally, seconds }) {
  const rows = counted(
    tables.reduce((sum, table) => sum + table.total, 0),
    "row",
  );
  const pages = `${tally.fetched} fetched, ${tally.reused} reused, ${tally.failed} failed`;
  return `${rows}${changes ? ` (${changes} changed)` : ""}, ${pages}, ${seconds.toFixed(2)} s`;
}

function notes(task, withNotices) {
  return [
    task.error && h("pre", { class: "note error", role: "alert" }, task.error.message),
    task.partial.map((why) => h("p", { class: "note partial" }, `Partial answer: ${why}`)),
    withNotices && task.notices.map((notice) => h("p", { class: "note" }, notice)),
  ];
}
