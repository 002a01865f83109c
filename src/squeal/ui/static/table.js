// The one table. The server filters, groups and sorts, and sends a page of rows, so their number does not matter.
// How a table is arranged is in the address, under its name: `links.sort`, `links.filter` and so on.

import { amend, current, route } from "./address.js";
import { asObject, call, download, search, tableOf } from "./api.js";
import { chart } from "./chart.js";
import { button, counted, h, hint, isWebUrl, menu, number, pageLink, problem, select, show, stack } from "./dom.js";
import { copy, heading } from "./text.js";

export const CLIP = 2000; // characters of a cell; a download has them all
export const PAGE_SIZE = 100;

const TYPING_MS = 250;
const FEW = 5; // rows, which need no filter
const FORMATS = { csv: "CSV", tsv: "TSV", json: "JSON", jsonl: "JSON Lines", markdown: "Markdown" };
const STATE = ["filter", "group", "sort", "order", "page", "chart", "x", "y", "sql"];
const FILTER_HELP = 'Words, "a phrase", -without, column:part, column=value, column!=value, column>number';
const BADGED = new Set(["verdict", "severity", "change"]);
const MOODS = new Map([
  ...["ok", "alive", "added", "fixed", "done"].map((word) => [word, ""]),
  ...["gone", "error", "soft_404", "missing_fragment", "malformed", "removed", "failed"].map((word) => [word, "bad"]),
  ...["notice", "same", "cancelled"].map((word) => [word, "plain"]),
]);

export const badge = (word) => h("span", { class: `badge ${MOODS.get(word) ?? "doubt"}` }, word.replaceAll("_", " "));

/** Every table of a task. */
export const tables = (task) =>
  task.tables.map((table, n) => tableView(task, table, { key: n ? `${table.name}${n + 1}` : table.name }));

export const named = (task, name, options) => tableView(task, tableOf(task, name), options);

/**
 * `cells` maps a column to a function that draws it from the row, as an object. `actions` draws a last column likewise,
 * and `leading` a first. `hide` lists columns that only those use, and `headings` renames others. `drawn` hears of each
 * page of rows, and `filtered` of each new filter. The element has
 * `filterBy(text)` and `everyRow()`, which gives those that pass the filter.
 */
function tableView(task, table, options = {}) {
  const { key = table.name, size = PAGE_SIZE, hide = [] } = options;
  const empty = options.empty ?? (task.notices.length ? "No rows; the notes above may say why." : "No rows.");
  if (!table.total) return hint(empty);
  const { given } = current();
  const state = Object.fromEntries(STATE.map((name) => [name, given[`${key}.${name}`]]));
  const [tools, extras, body, foot] = [
    h("div", { class: "row small" }),
    stack(),
    stack(),
    h("div", { class: "row small" }),
  ];
  const element = h("div", { class: "stack tight", role: "group", "aria-label": heading(table.name) });
  let [turn, typing] = [0, null];

  const arrangement = () => {
    const { filter, group, sort, order } = state;
    return { table: task.tables.indexOf(table), filter, group, sort, order };
  };
  const fetchRows = (offset, limit) =>
    call("GET", `tasks/${task.id}/table?${search({ ...arrangement(), offset, limit, clip: CLIP })}`);

  function change(changes, isStep = false) {
    Object.assign(state, { page: null }, changes);
    if ("filter" in changes) options.filtered?.();
    if (element.isConnected) amend(Object.fromEntries(STATE.map((name) => [`${key}.${name}`, state[name]])), isStep);
    return load();
  }

  async function load() {
    const own = ++turn;
    try {
      const offset = Math.max(0, (Number.parseInt(state.page) || 1) - 1) * size;
      const found = await fetchRows(offset, size);
      if (own !== turn) return;
      if (found.total && !found.rows.length) return change({});
      draw(found, offset);
    } catch (error) {
      if (own === turn) show(extras, problem(error));
    }
  }

  function sortBy(column) {
    const isDescending = state.sort === column && state.order === "desc";
    change({ sort: isDescending ? null : column, order: state.sort === column && !isDescending ? "desc" : null });
  }

  function filterBy(text) {
    filter.value = text;
    return change({ filter: text, group: null, sort: null, order: null }, true);
  }

  /** A group's count leads to its rows. */
  function openGroup(found) {
    const quoted = (text) => `"${String(text).replaceAll('"', '""')}"`;
    const isClipped = (value) => typeof value === "string" && [...value].length > CLIP;
    const test = (value) =>
      isClipped(value) ? `:${quoted(value.slice(0, -1))}` : `=${value === null ? "null" : quoted(value)}`;
    const term = (value) => quoted(state.group) + test(value);
    const open = (value) => filterBy(`${state.filter ?? ""} ${term(value)}`.trim());
    const count = found.columns[1];
    return { [count]: (one) => button(number(one[count]), () => open(one[state.group]), { class: "link" }) };
  }

  /** The chart and the SQL are under the rows, which may fill the window. */
  async function toggleExtra(name) {
    await change({ page: state.page, [name]: state[name] ? null : 1 });
    await extras.firstChild?.drawn;
    if (state[name]) (name === "chart" ? extras.firstChild : extras.lastChild)?.scrollIntoView({ block: "nearest" });
  }

  function draw(found, offset) {
    const isGrouped = table.columns.includes(state.group);
    const drawing = isGrouped ? { cells: openGroup(found) } : options;
    const toggle = (text, name) =>
      button(text, () => toggleExtra(name), {
        "aria-pressed": String(Boolean(state[name])),
        "data-focus": name,
      });
    const save = (format) => () => download(`tasks/${task.id}/download?${search({ ...arrangement(), format })}`);
    const formats = Object.entries(FORMATS).map(([format, name]) => [name, save(format)]);
    const hidden = isGrouped ? hide.map((column) => `total_${column}`) : hide;
    const drawn = found.columns.filter((column) => !hidden.includes(column));
    show(body, found.total ? grid(found, drawn, drawing, state, sortBy) : hint("No row passes the filter."));
    show(
      extras,
      state.chart && chart(found, drawn, state, change, fetchRows),
      state.sql && found.sql && sqlView(found.sql),
    );
    show(
      foot,
      pager(found.total, offset, size, (page) => change({ page })),
      h("span", { class: "faint" }, extent(found.total, isGrouped ? "group" : "row", table.total, offset, size)),
      h("span", { class: "push" }),
      toggle("Chart", "chart"),
      found.sql && toggle("Show SQL", "sql"),
      menu("Download", formats),
    );
    grouping.value = state.group ?? "";
    options.drawn?.(found);
  }

  const filter = h("input", {
    type: "search",
    value: state.filter,
    placeholder: "Filter",
    title: FILTER_HELP,
    "aria-label": "Filter",
    oninput() {
      clearTimeout(typing);
      typing = setTimeout(() => change({ filter: filter.value }), TYPING_MS);
    },
  });
  const groups = table.columns
    .filter((name) => !hide.includes(name))
    .map((name) => [name, `Group by ${titled(name, options.headings)}`]);
  const grouping = select([["", "No groups"], ...groups], state.group, {
    "aria-label": "Group",
    onchange: () => change({ group: grouping.value, sort: null, order: null, x: null, y: null }),
  });
  show(tools, filter, grouping);
  show(element, (table.total > FEW || state.filter || state.group) && tools, body, foot, extras);
  load();

  async function everyRow() {
    const { columns, rows } = await call("GET", `tasks/${task.id}/table?${search({ ...arrangement(), group: null })}`);
    return rows.map((values) => asObject(columns, values));
  }

  return Object.assign(element, { filterBy, everyRow });
}

const titled = (column, headings = {}) => (Object.hasOwn(headings, column) ? headings[column] : heading(column));

function extent(total, noun, all, offset, size) {
  const range = total > size ? `${number(offset + 1)} to ${number(Math.min(total, offset + size))} of ` : "";
  return `${range}${counted(total, noun)}${total === all ? "" : ` (from ${number(all)})`}`;
}

function pager(total, offset, size, turnTo) {
  const [page, last] = [offset / size + 1, Math.ceil(total / size)];
  // A button that was disabled would drop the focus.
  const step = (text, to) => {
    const isOff = to < 1 || to > last || to === page;
    return button(text, () => isOff || turnTo(to), { "aria-disabled": isOff && "true", "data-focus": text });
  };
  return (
    last > 1 && [
      last > 2 && step("First", 1),
      step("Previous", page - 1),
      step("Next", page + 1),
      last > 2 && step("Last", last),
    ]
  );
}

function sqlView(sql) {
  const open = h("a", { href: route("query", { sql }) }, "Open in the editor");
  return stack(
    h("pre", { class: "sql" }, sql),
    h(
      "div",
      { class: "row small" },
      button("Copy", () => copy(sql)),
      open,
    ),
  );
}

function grid({ columns, numeric, rows }, drawn, { cells = {}, headings, actions, leading }, { sort, order }, sortBy) {
  const objects = rows.map((values) => asObject(columns, values));
  const isLong = (column) => objects.some((one) => String(one[column]).length > 28);
  const kinds = new Map(
    drawn.map((name) => [name, numeric[columns.indexOf(name)] ? "number" : isLong(name) ? "long" : "short"]),
  );
  const direction = order === "desc" ? "descending" : "ascending";
  const th = (column) =>
    h(
      "th",
      { class: kinds.get(column), scope: "col", "aria-sort": column === sort && direction },
      button(titled(column, headings), () => sortBy(column), {
        title: `Sort by ${column}`,
        "data-focus": `sort ${column}`,
      }),
    );
  const content = (one, column) => (Object.hasOwn(cells, column) ? cells[column](one) : cell(column, one[column]));
  const td = (one, column) =>
    h(
      "td",
      { class: kinds.get(column), "data-column": column, "data-label": titled(column, headings) },
      h("div", {}, content(one, column)),
    );
  const controls = (draw, one) => draw && h("td", { class: "actions" }, h("div", { class: "row small" }, draw(one)));
  const blank = (draw) => draw && h("td", {});
  const head = h("tr", {}, blank(leading), drawn.map(th), blank(actions));
  const body = objects.map((one) =>
    h(
      "tr",
      {},
      controls(leading, one),
      drawn.map((column) => td(one, column)),
      controls(actions, one),
    ),
  );
  const whole = h("table", {}, h("thead", {}, head), h("tbody", {}, body));
  return h("div", { class: "scroll", tabindex: 0, "data-focus": "rows" }, whole);
}

function cell(column, value) {
  if (value === null) return h("span", { class: "null" }, "null");
  if (BADGED.has(column) && /^[a-z][a-z_\d]{0,19}$/.test(value)) return badge(value);
  return isWebUrl(value) ? pageLink(value) : String(value);
}
