import { records } from "../api.js";
import { button, card, h, hint, route } from "../dom.js";
import { taskView } from "../task.js";
import EXAMPLES from "./examples.js";

export default function query({ sql }) {
  const answer = taskView();
  const schema = taskView();
  const editor = h("textarea", { "aria-label": "SQL", spellcheck: "false", oninput: remember, onkeydown });
  editor.value = sql ?? sessionStorage.getItem("sql") ?? Object.values(EXAMPLES)[0];

  function remember() {
    sessionStorage.setItem("sql", editor.value);
    history.replaceState(null, "", route("query", { sql: editor.value }));
  }

  function onkeydown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run("query");
  }

  async function run(operation) {
    remember();
    const task = await answer.run(operation, { sql: editor.value }, { summary: true });
    if (task?.error?.line) {
      const before = editor.value.split("\n").slice(0, task.error.line - 1);
      const at = before.reduce((sum, line) => sum + line.length + 1, 0) + task.error.column - 1;
      editor.focus();
      editor.setSelectionRange(at, at + editor.value.slice(at).match(/^\w*/)[0].length);
    }
    if (task && /\b(create|drop|alter)\b/i.test(editor.value)) showSchema();
  }

  async function share({ target }) {
    remember();
    await navigator.clipboard.writeText(location.href);
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy link"), 1500);
  }

  function chooseExample({ target }) {
    remember();
    history.pushState(null, "", location.href); // so that Back returns to what was written
    editor.value = EXAMPLES[target.value];
    target.selectedIndex = 0;
    remember();
  }

  const showSchema = () => schema.run("schema", {}, { render: tablesOf, limit: 100_000 });
  const examples = Object.keys(EXAMPLES).map((name) => h("option", {}, name));
  const controls = h(
    "div",
    { class: "row" },
    button("Run", () => run("query"), { class: "primary", title: "Ctrl-Enter" }),
    button("Plan", () => run("plan"), { title: "The steps, and what each would fetch" }),
    button("Copy link", share),
    h(
      "select",
      { class: "push", "aria-label": "Examples", onchange: chooseExample },
      h("option", { hidden: true }, "Examples"),
      examples,
    ),
  );
  showSchema();
  return h("div", { class: "beside" }, card(null, editor, controls, answer.element), schema.element);
}

function tablesOf(task) {
  const columns = Map.groupBy(records(task, "columns"), (column) => column.table);
  const describe = ({ column, type, defining, meaning }) => [
    h("dt", {}, column, defining ? "*" : ""),
    h("dd", {}, withCode(meaning ?? type)),
  ];
  const entry = ({ table, kind, meaning }) =>
    h(
      "details",
      {},
      h("summary", {}, table),
      kind === "relation" && hint(withCode(meaning)),
      h("dl", {}, columns.get(table).map(describe)),
    );
  const { table: own = [], relation = [] } = Object.groupBy(records(task, "tables"), (table) => table.kind);
  return h(
    "aside",
    { class: "card schema" },
    own.length > 0 && [h("h2", {}, "Your tables"), own.map(entry), h("br")],
    h("h2", {}, "The Web"),
    h("p", { class: "faint small" }, "Give a value for a column marked *, and the rows are fetched."),
    relation.map(entry),
  );
}

const withCode = (text) => text.split("`").map((part, n) => (n % 2 ? h("code", {}, part) : part));
