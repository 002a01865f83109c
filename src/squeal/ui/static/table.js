// A task's table, a page at a time.

import { call, download } from "./api.js";
import { button, h, hint, isWebUrl, pageLink, show } from "./dom.js";

export const CLIP = 2000; // characters of a cell; a download has them all

const FORMATS = { csv: "CSV", tsv: "TSV", json: "JSON", markdown: "Markdown" };
const MOODS = { ok: "", alive: "", gone: "bad", soft_404: "bad", missing_fragment: "bad", malformed: "bad" };

export const tables = (task) => task.tables.map((table) => tableView(task, table));
export const badge = (verdict) => h("span", { class: `badge ${MOODS[verdict] ?? "doubt"}` }, verdict);

export function named(task, name, options) {
  return tableView(
    task,
    task.tables.find((table) => table.name === name),
    options,
  );
}

function tableView(task, table, { size = 100, empty = "No rows.", cells = {}, hide = [] } = {}) {
  if (!table.total) return hint(empty);
  const number = task.tables.indexOf(table);
  const element = h("div", { class: "stack" });
  const problem = h("span", { class: "note error", hidden: true });
  const report = (error) => Object.assign(problem, { hidden: false, textContent: error.message });

  async function turnTo(offset) {
    const reply = await call("GET", `tasks/${task.id}?offset=${offset}&limit=${size}&clip=${CLIP}`);
    draw(offset, reply.tables[number].rows);
  }

  function save({ target }) {
    download(`tasks/${task.id}/download?table=${number}&format=${target.value}`).catch(report);
    target.selectedIndex = 0;
  }

  function draw(offset, rows) {
    const end = offset + rows.length;
    const pager = table.total > size && [
      button("Previous", () => turnTo(offset - size).catch(report), { disabled: !offset }),
      button("Next", () => turnTo(end).catch(report), { disabled: end >= table.total }),
      h("span", { class: "faint" }, `${offset + 1} to ${end} of ${table.total.toLocaleString("en")}`),
    ];
    const formats = Object.entries(FORMATS).map(([value, name]) => h("option", { value }, name));
    const menu = h(
      "select",
      { class: "push", "aria-label": "Download", onchange: save },
      h("option", { hidden: true }, "Download"),
      formats,
    );
    show(element, grid(table.columns, rows, cells, hide), h("div", { class: "row small" }, pager, problem, menu));
  }

  draw(0, table.rows.slice(0, size));
  return element;
}

function grid(columns, rows, cells, hide) {
  const shown = [...columns.keys()].filter((n) => !hide.includes(columns[n]));
  const isNumeric = (n) => rows.every((row) => typeof row[n] !== "string") && rows.some((row) => row[n] != null);
  const isLong = (n) => rows.some((row) => String(row[n]).length > 28);
  const kinds = columns.map((_, n) => (isNumeric(n) ? "number" : isLong(n) ? "long" : "short"));
  const head = h(
    "tr",
    {},
    shown.map((n) => h("th", { class: kinds[n], scope: "col" }, columns[n])),
  );
  const content = (row, n) => (Object.hasOwn(cells, columns[n]) ? cells[columns[n]](row) : cell(columns[n], row[n]));
  const td = (row, n) => h("td", { class: kinds[n], "data-column": columns[n] }, h("div", {}, content(row, n)));
  const body = rows.map((row) =>
    h(
      "tr",
      {},
      shown.map((n) => td(row, n)),
    ),
  );
  return h("div", { class: "scroll", tabindex: 0 }, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

function cell(column, value) {
  if (value === null) return h("span", { class: "null" }, "null");
  if (column === "verdict" && /^\w+$/.test(value)) return badge(value);
  return isWebUrl(value) ? pageLink(value) : String(value);
}
