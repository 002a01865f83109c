import { go } from "../address.js";
import { perform, records } from "../api.js";
import { attempt, button, card, choice, counted, dialog, facts, field, h, hint, link, row, select } from "../dom.js";
import { named } from "../table.js";
import { begin, scripts, taskView, view } from "../tasks.js";

const REFUSAL_MS = 2000; // a name or a key that is refused within this time can be mended in the dialog
const INTERVALS = [
  ["", "only when I ask"],
  [900, "every 15 minutes"],
  [3600, "every hour"],
  [86_400, "every day"],
  [604_800, "every week"],
];

/** Asks how to watch a query, starts the watch, and opens it. A `caveat` is shown with the question. */
export function offerWatch(sql, columns, caveat) {
  async function submit({ name, key, seconds }) {
    const args = { name, sql, key: [key], seconds: seconds && Number(seconds) };
    const task = await begin("views/start_watch", args, { wait_ms: REFUSAL_MS });
    if (task.error) throw new Error(task.error.message);
    go("watches", { name, task: task.id });
  }
  const likely = columns.find((name) => /^(link|url|id)$|_url$/.test(name)) ?? columns[0];
  dialog(
    "Watch for changes",
    "Start watching",
    submit,
    field("Name", "name", "", { required: true }),
    field("The column that tells rows apart; or several, with commas", "key", likely, {
      required: true,
      list: "columns",
    }),
    h(
      "datalist",
      { id: "columns" },
      columns.map((value) => h("option", { value })),
    ),
    choice("Run it again", "seconds", INTERVALS, 86_400),
    hint("It runs by itself only while the workbench is up."),
    caveat,
  );
}

export default function watches({ name }) {
  return name ? oneWatch(name) : allWatches();
}

function allWatches() {
  const cells = {
    name: ({ name }) => link(name, "watches", { name }),
    checked_at: ({ checked_at }) => checked_at.slice(0, 16),
    seconds: ({ seconds }) => INTERVALS.find(([value]) => (value || null) === seconds)?.[1] ?? `every ${seconds} s`,
    failure: ({ failure }) => failure,
  };
  const empty = [
    "Nothing is watched. Press Watch under a ",
    link("query", "query"),
    " or a ",
    link("page's data", "extract"),
    ".",
  ];
  const render = (task) =>
    named(task, "watches", {
      cells,
      hide: ["query", "parameters", "undelivered"],
      headings: { seconds: "Runs", row_count: "Rows" },
      empty,
    });
  const about = hint("A watch runs a query again, and keeps the rows that were added, removed or changed.");
  return card("Watches", about, view("views/watch_list", {}, render));
}

function oneWatch(name) {
  function said(task) {
    details.load(); // a short run may have ended while this screen was being drawn
    changes.load();
    return !task.notices.length && hint(`${counted(task.tables[0].total, "change")} in this run.`);
  }

  const running = taskView({ render: said });

  function forget() {
    const submit = () => perform("forget_watch", { name }).then(() => go("watches"));
    dialog(`Stop watching ${name}?`, "Stop and delete", submit, hint("Its history of changes is deleted too."));
  }

  function render(task) {
    const watch = records(task, "watches").find((one) => one.name === name);
    if (!watch) return hint("No run of this watch has been recorded.");
    const schedule = ({ target }) =>
      attempt(() => perform("views/schedule_watch", { name, seconds: Number(target.value) || null }, scripts.settings));
    return [
      facts({
        Key: watch.key,
        Rows: watch.row_count,
        "Last run (UTC)": watch.checked_at.slice(0, 16),
        Failure: watch.failure,
      }),
      h(
        "details",
        {},
        h("summary", {}, "Its query"),
        h("pre", { class: "sql" }, watch.query),
        link("Open in the editor", "query", { sql: watch.query }),
      ),
      row(select(INTERVALS, watch.seconds, { "aria-label": "Run it again", onchange: schedule })),
    ];
  }

  const run = button("Run now", () => running.start("views/run_watch", { name }), { class: "primary push" });
  const top = row(h("h1", {}, name), run, button("Stop watching", forget));
  const details = view("views/watch_list", {}, render, { limit: 10_000, clip: 10_000_000 });
  const history = (task) =>
    named(task, "changes", { cells: { what_changed: (one) => one.what_changed }, empty: "None has been seen yet." });
  const changes = view("views/watch_changes", { name }, history, { notices: false });
  return [card(null, top, details, running.element), card("Changes", changes)];
}
