import { amend, current, route } from "../address.js";
import { perform, records } from "../api.js";
import {
  button,
  card,
  dialog,
  field,
  h,
  hint,
  menu,
  row,
  shortened,
  show,
  stack,
  tick,
  toast,
  withCode,
} from "../dom.js";
import { sqlEditor } from "../editor.js";
import { taskView, view } from "../tasks.js";
import { copy } from "../text.js";
import EXAMPLES from "./examples.js";
import { offerWatch } from "./watches.js";

const MOST_REMEMBERED = 100;
const TYPING_MS = 300; // browsers limit how often an address may be replaced

export default function query({ sql, saved: savedAs }) {
  const editor = sqlEditor(sql ?? Object.values(EXAMPLES)[0], { run: () => run("query"), changed });
  const answer = taskView({ summary: true, ended });
  const earlier = stack();
  let [typing, ran, columns] = [null, null, []];

  function changed() {
    clearTimeout(typing);
    typing = setTimeout(remember, TYPING_MS);
  }

  function remember() {
    clearTimeout(typing);
    if (editor.element.isConnected) amend({ sql: editor.text() });
  }

  function run(operation) {
    clearTimeout(typing);
    // The address that Back returns to must hold the query of its own rows.
    if (ran !== null && current().given.task) amend({ sql: ran });
    ran = editor.text();
    if (operation === "query") show(earlier, historyList(addToHistory(ran), open));
    return answer.start(operation, { sql: ran }, { address: { sql: ran } });
  }

  function ended(task) {
    columns = task.tables[0]?.columns ?? [];
    if (task.error && ran === editor.text()) editor.mark(task.error);
    if (/\b(create|drop|alter)\b/i.test(ran ?? sql)) schema.load();
  }

  /** Puts another query into the editor. Back returns to what was written. */
  function open(text, name) {
    remember();
    location.hash = route("query", { sql: text, saved: name });
  }

  function save() {
    async function submit({ name, replace }) {
      await perform("views/save_query", { name, text: editor.text(), replace: Boolean(replace) || name === savedAs });
      amend({ saved: (savedAs = name) });
      saved.load();
    }
    const name = field("Name", "name", savedAs, { required: true });
    dialog("Save the query", "Save", submit, name, tick("Replace another of that name", "replace"));
  }

  const share = () => copy(`${location.origin}/${route("query", { sql: editor.text() })}`);
  const schema = view("schema", {}, (task) => tablesOf(task, editor.insert), { limit: 100_000 });
  const saved = view("views/saved_queries", {}, (task) => savedList(task, open, () => saved.load()), {
    limit: 10_000,
    clip: 10_000_000,
  });
  const controls = row(
    button("Run", () => run("query"), { class: "primary", title: "Ctrl-Enter" }),
    button("Plan", () => run("plan"), { title: "The steps, and what each would fetch" }),
    button("Save", save),
    button("Watch", () => offerWatch(editor.text(), ran === editor.text() ? columns : [])),
    button("Copy link", share),
    h("span", { class: "push" }),
    menu(
      "Examples",
      Object.entries(EXAMPLES).map(([name, text]) => [name, () => open(text)]),
    ),
  );
  if (current().given.task) ran = sql;
  editor.element.addEventListener("focusout", remember);
  show(earlier, historyList(queryHistory(), open));
  return h(
    "div",
    { class: "beside" },
    card(null, editor.element, controls, answer.element),
    h("aside", { class: "card side" }, saved, earlier, schema),
  );
}

const queryHistory = () => JSON.parse(localStorage.getItem("history") ?? "[]");

function addToHistory(typed) {
  const sql = typed.replace(/((?:\/\/|['"])[^\s'"/:@]*):[^\s'"/@]*@/g, "$1@"); // without the passwords of URLs
  const queries = [sql, ...queryHistory().filter((other) => other !== sql)].slice(0, MOST_REMEMBERED);
  if (sql.length < 20_000) localStorage.setItem("history", JSON.stringify(queries)); // a browser has room for 5 MB
  return queries;
}

function historyList(queries, open) {
  const item = (sql) =>
    button(shortened(sql.replace(/\s+/g, " "), 90), () => open(sql), { class: "link code", title: sql });
  const clear = ({ target }) => (localStorage.removeItem("history"), target.closest("details").remove());
  const list = h("div", { class: "list" }, queries.map(item), h("div", { class: "small" }, button("Clear", clear)));
  return queries.length > 0 && h("details", {}, h("summary", {}, h("h2", {}, "History")), list);
}

function savedList(task, open, reload) {
  async function forget({ name, sql }) {
    await perform("views/forget_query", { name });
    const undo = button("Undo", () =>
      perform("views/save_query", { name, text: sql })
        .then(reload)
        .then(() => toast("Restored.")),
    );
    toast(`Deleted ${name}.`, { actions: [undo] });
    reload();
  }
  const item = (one) =>
    h(
      "div",
      { class: "row small" },
      button(one.name, () => open(one.sql, one.name), { class: "link", title: one.sql }),
      button("×", () => forget(one), { class: "link push", "aria-label": `Delete ${one.name}` }),
    );
  const queries = records(task, "saved");
  return queries.length > 0 && h("div", { class: "list" }, h("h2", {}, "Saved queries"), queries.map(item));
}

function tablesOf(task, insert) {
  const columns = Map.groupBy(records(task, "columns"), (column) => column.table);
  const broken = new Map(records(task, "broken").map(({ table, problem }) => [table, problem]));
  const name = (text) =>
    button(text, () => insert(/^[a-z_]\w*$/i.test(text) ? text : `"${text.replaceAll('"', '""')}"`), {
      class: "link code",
    });
  const describe = ({ column, type, defining, meaning }) => [
    h("dt", {}, name(column), defining ? "*" : ""),
    h("dd", {}, withCode(plain(meaning ?? type))),
  ];
  const entry = ({ table, kind, meaning }) =>
    h(
      "details",
      {},
      h("summary", { class: "code" }, table, broken.has(table) && [" ", h("span", { class: "badge bad" }, "broken")]),
      kind === "relation" && hint(withCode(plain(meaning))),
      broken.has(table) ? hint(broken.get(table)) : h("dl", {}, (columns.get(table) ?? []).map(describe)),
    );
  const { table: own = [], relation = [] } = Object.groupBy(records(task, "tables"), (table) => table.kind);
  const advice = h("p", { class: "faint small" }, "Give a value for a column marked *, and the rows are fetched.");
  return [
    own.length > 0 && h("div", { class: "schema" }, h("h2", {}, "Your tables"), own.map(entry)),
    h("div", { class: "schema" }, h("h2", {}, "The Web"), advice, relation.map(entry)),
  ];
}

/** A meaning is Markdown for the manual, whose links lead nowhere here. */
const plain = (text) => text.replace(/\[([^\]]*)\]\([^)]*\)/g, "$1");
