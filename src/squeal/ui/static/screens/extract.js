// Paste a URL, and see its list, its table and its article; or click the columns together.

import { amend, changed, current, go, route } from "../address.js";
import { call, perform, records, tableOf } from "../api.js";
import {
  attempt,
  button,
  card,
  chosenTab,
  counted,
  dialog,
  facts,
  field,
  form,
  h,
  hint,
  link,
  outward,
  row,
  select,
  show,
  stack,
  tabs,
  tick,
  toast,
} from "../dom.js";
import { preview } from "../preview.js";
import { named } from "../table.js";
import { scripts, taskView, view } from "../tasks.js";
import { copy } from "../text.js";
import { offerWatch } from "./watches.js";

const ROWS = 10;
const TURNS = 20; // of "Load more", unless the user says otherwise
const FIRST_PART = "It does not press “Load more”: when it fetches the page, it gets only the first rows.";
const TABS = {
  found: { title: "What was found", build: findings },
  pick: { title: "Pick your own columns", build: picker },
};

export default function extract({ url, view: asked }, { offline }) {
  const tab = chosenTab(TABS, asked);
  const fetching = taskView({ key: "fetch", render: showFetched, notices: false });
  const look = (fields, settings) =>
    offline
      ? go("extract", fields)
      : fetching.start("views/fetch", fields, { settings, address: { next: fields.url }, isStep: fields.url !== url });

  /** The same page keeps the columns that were picked in it. */
  function showFetched() {
    const { next, table, fields, records, single } = current().given;
    const chosen = next === url && { table, fields, records, single, ...loading() };
    if (next) location.replace(route("extract", { url: next, view: asked, ...chosen }));
  }

  function offerMore() {
    const { load_more = TURNS, more_button } = loading();
    function submit(fields) {
      amend({ more_button: null, ...fields });
      return look({ url }, fields);
    }
    dialog(
      "Load more",
      "Load",
      submit,
      hint("Opens the page in a browser, and presses its “load more” or “next” button, or scrolls to its end."),
      field("Times at most", "load_more", load_more, { type: "number", min: 1, max: 1000, required: true }),
      field("The button's CSS selector, if its words do not give it away", "more_button", more_button),
    );
  }

  function render(task) {
    const [page] = records(task, "page");
    const again = (text, settings) => !offline && button(text, () => look({ url }, { ...loading(), ...settings }));
    if (!page) return card(null, hint("This page is not in the store."), row(again("Fetch it")));
    if (page.verdict !== "ok")
      return card(
        null,
        h("p", { class: "note error" }, `${page.url}: ${page.error}`),
        row(again("Try again", { max_age: 0 })),
      );
    const runScripts = button("Run its scripts", () => ((scripts.isOn = true), look({ url })), { class: "primary" });
    return [
      h(
        "div",
        { class: "row" },
        tabs("Ways to extract", TABS, tab, (name) => changed({ view: name })),
        h(
          "span",
          { class: "push small faint" },
          link(page.title ?? page.url, "page", { url }),
          `, as of ${page.checked_at.slice(0, 16)} UTC`,
        ),
        h(
          "span",
          { class: "row small" },
          again("Fetch again", { max_age: 0 }),
          !offline && page.content_type?.includes("html") && button("Load more", offerMore),
        ),
      ),
      Boolean(page.needs_javascript) &&
        card(null, hint("This page is empty until its scripts have run."), !offline && row(runScripts)),
      TABS[tab].build(url, page.content_type ?? ""),
    ];
  }

  const address = field("A page with a list, a table or an article", "url", current().given.next ?? url, {
    required: true,
    placeholder: "shop.example/lamps",
    autofocus: !url,
  });
  return [
    card(
      !url && "A page's data, as rows",
      form("Get its data", (fields) => look(fields), address),
      fetching.element,
    ),
    url ? view("views/page", { url }, render, { notices: false }) : welcome(),
  ];
}

/** The settings with which more of this page was loaded, if it was. */
function loading() {
  const { load_more, more_button } = current().given;
  return load_more ? { load_more, more_button } : {};
}

const caveat = () => loading().load_more && h("p", { class: "note partial" }, FIRST_PART);

function findings(url, type) {
  const cards = type.endsWith("pdf")
    ? [articleCard]
    : type.endsWith("json")
      ? [listCard]
      : [listCard, tableCard, articleCard];
  return cards.map((build) => build(url));
}

function welcome() {
  const job = (title, screen, text) =>
    h("a", { class: "card job", href: route(screen) }, h("h2", {}, title), hint(text));
  return h(
    "div",
    { class: "jobs" },
    job("Write SQL", "query", "As if the whole Web were in tables. Only the pages that a query needs are fetched."),
    job("Look after a site", "site", "Crawl it, find its broken links and their repairs, and audit it."),
    job("Ask a question", "ask", "Get the passages of your stored pages that answer it."),
    job("Tend your bookmarks", "bookmarks", "Import them, search their pages' text, and repair the dead ones."),
  );
}

/**
 * The rows of the stored first page, with what can be done next. `first` is the view that gives them, and `operation`
 * gives the same for all pages or as a view. Both take `args()`, and name their table `name`.
 */
function extraction({ name, first, operation, args, empty, beside = () => null }) {
  const key = `all_${name}`;
  const element = stack();

  function render(task) {
    const isAll = key in current().given;
    const table = task.tables[0];
    const following = !isAll && records(task, "next_page").length > 0;
    const actions = [
      following && button("Follow the pager", followPager, { class: "primary" }),
      isAll && task.partial.length > 0 && button("Go on", followPager, { class: "primary" }),
      isAll && button("First page only", reset),
      button("Save as a view", () => offerView(operation, { ...args(), all_pages: isAll })),
      button("Watch", async () => offerWatch(await sqlOf(task), table.columns, caveat())),
      following && h("span", { class: "faint" }, "This is the first of several pages."),
    ];
    return [
      !isAll && beside(task),
      named(task, table.name, { key: name, size: ROWS, empty }),
      table.total > 0 ? h("div", { class: "row small" }, actions) : isAll && instead(),
    ];
  }

  const instead = () =>
    h(
      "div",
      { class: "row small" },
      button("Follow the pager", followPager, { class: "primary" }),
      button("First page only", reset),
    );
  const allPages = () => taskView({ key, summary: true, render, instead });

  function followPager() {
    const all = allPages();
    show(element, all.element);
    return all.start(operation, { ...args(), all_pages: true }, { settings: loading() });
  }

  function reset() {
    amend({ [key]: null });
    show(element, view(first, args(), render));
  }

  show(element, key in current().given ? allPages().element : view(first, args(), render));
  return Object.assign(element, { reset });
}

const sqlOf = async (task) => (await call("GET", `tasks/${task.id}/table?limit=0`)).sql;

function offerView(operation, args) {
  async function submit({ name }) {
    await perform(operation, { ...args, save: name }, scripts.settings);
    const sql = `SELECT * FROM ${/^[a-z_]\w*$/i.test(name) ? name : `"${name.replaceAll('"', '""')}"`}`;
    toast(`The view ${name} is saved.`, { actions: [link("Query it", "query", { sql })] });
  }
  const about = hint(`A query of the view reads ${args.all_pages ? "all the pages" : "this page"} as they are then.`);
  dialog("Save as a view", "Save", submit, field("Name", "name", "", { required: true }), about, caveat());
}

function listCard(url) {
  const empty = ["No list was found. ", link("Pick your own columns instead", "extract", { url, view: "pick" })];
  return card(
    "Records",
    extraction({ name: "records", first: "views/records", operation: "extract", args: () => ({ url }), empty }),
  );
}

function tableCard(url) {
  const chosen = () => (/^\d+$/.test(current().given.table) ? Number(current().given.table) : undefined);

  function chooser(task) {
    const all = records(task, "choices");
    const describe = (one) => [
      one.table_no,
      `${one.table_no}: ${one.caption ?? one.headings} (${counted(one.rows, "row")})`,
    ];
    const onchange = ({ target }) => (amend({ table: target.value }), rows.reset());
    const shown = chosen() ?? all.find((one) => one.is_main)?.table_no;
    const options = [...(shown ? [] : [["", "Choose a table"]]), ...all.map(describe)];
    return (
      (all.length > 1 || (all.length > 0 && !shown)) &&
      h("div", { class: "row small" }, select(options, shown, { "aria-label": "Table", onchange }))
    );
  }

  const args = () => ({ url, table: chosen() });
  const rows = extraction({
    name: "table",
    first: "views/tables",
    operation: "table",
    args,
    empty: "No table of data was found.",
    beside: chooser,
  });
  return card("Tables", rows);
}

function articleCard(url) {
  function render(task) {
    const [{ title, text, markdown, author, published, image }] = records(task, "article");
    if (!text) return hint("No article was found.");
    const sql = `SELECT title, author, published, markdown FROM article WHERE url = '${url.replaceAll("'", "''")}'`;
    return [
      h("h3", {}, title),
      facts({ Author: author, Published: published, Picture: image && outward(image, "open") }),
      h(
        "div",
        { class: "prose", tabindex: 0 },
        text.split("\n").map((line) => h("p", {}, line)),
      ),
      h(
        "div",
        { class: "row small" },
        button("Copy as Markdown", () => copy(markdown)),
        link("Open as SQL", "query", { sql }),
      ),
    ];
  }
  return card("Article", view("views/article", { url }, render, { clip: 10_000_000 }));
}

function pickedFields() {
  try {
    return JSON.parse(current().given.fields).filter((one) => one?.selector);
  } catch {
    return [];
  }
}

function unusedName(name) {
  const taken = new Set(pickedFields().map((one) => one.name.toLowerCase()));
  let [found, n] = [name, 1];
  while (taken.has(found.toLowerCase())) found = `${name}_${++n}`;
  return found;
}

function picker(url) {
  const [chips, result] = [stack(), stack()];
  const args = () => ({ url, fields: pickedFields().map(({ link, ...one }) => one), records: current().given.records });
  const page = preview(url, { picked: (element) => (clicks = clicks.then(() => attempt(() => add(element)))) });
  let clicks = Promise.resolve(); // each needs the records that the one before has found

  async function add(element) {
    const { records: known, single } = current().given;
    const task = await perform("views/fields_at", { url, element, records: known, may_find_list: !single });
    const [{ records: found, ...own }, inLink] = records(task, "fields");
    const isSame = (one) =>
      one.selector === own.selector && one.attribute === own.attribute && one.is_of_page === own.is_of_page;
    if (pickedFields().some(isSame)) return toast("That is a column already.");
    change([...pickedFields(), { ...own, name: unusedName(own.name), link: inLink?.selector }], { records: found });
  }

  function change(fields, others = {}) {
    const inList = fields.some((one) => !one.is_of_page);
    amend(
      {
        fields: fields.length > 0 && JSON.stringify(fields),
        all_picked: null,
        ...others,
        ...(inList ? {} : { records: null }),
      },
      true,
    );
    draw();
  }

  function chip(one, place, all) {
    const rename = ({ target }) => change(all.with(place, { ...one, name: target.value.trim() || one.name }));
    const address = { name: `${one.name}_url`, selector: one.link, attribute: "href", is_of_page: one.is_of_page };
    return h(
      "div",
      { class: "row small chip" },
      h("input", {
        value: one.name,
        "aria-label": `Name of column ${place + 1}`,
        onchange: rename,
        "data-focus": `name ${place}`,
      }),
      h("code", { class: "faint", title: one.selector }, one.selector, one.attribute && ` @${one.attribute}`),
      Boolean(one.is_of_page && current().given.records) &&
        h("span", { class: "badge plain" }, "the same in every row"),
      one.link && button("Add its link", () => change(all.toSpliced(place, 1, { ...one, link: undefined }, address))),
      !one.attribute &&
        tick("As text", "is_text", one.is_text, {
          title: "Keep it as the page has it, and do not read it as a number or a date",
          onchange: ({ target }) => change(all.with(place, { ...one, is_text: target.checked })),
          "data-focus": `text ${place}`,
        }),
      button("×", () => change(all.toSpliced(place, 1)), {
        "aria-label": `Remove ${one.name}`,
        "data-focus": "remove",
      }),
    );
  }

  function tint(task) {
    page.mark(tableOf(task, "elements").rows.flatMap(([numbers]) => numbers.split(" ")));
  }

  function draw() {
    const fields = pickedFields();
    const onchange = ({ target }) => change([], { single: target.checked && 1 });
    show(
      chips,
      fields.length > 0 && h("div", { class: "list" }, fields.map(chip)),
      tick("One row for the whole page, not one for each item", "single", current().given.single, {
        onchange,
        "data-focus": "single",
      }),
    );
    if (!fields.length) page.mark([]);
    show(
      result,
      fields.length > 0 &&
        extraction({ name: "picked", first: "views/picked", operation: "views/pick", args, beside: tint }),
    );
  }

  draw();
  const how = hint(
    "Click what you want in the page. By keyboard: move to it, choose with the arrows, and press Enter.",
  );
  return h("div", { class: "halves" }, card(null, how, page), card("Your columns", chips, result));
}
