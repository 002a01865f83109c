import { records } from "../api.js";
import { button, card, facts, field, form, h, hint, route } from "../dom.js";
import { named } from "../table.js";
import { taskView } from "../task.js";

export default function site({ url }) {
  const open = (fields) => (location.hash = route("site", fields));
  const chooser = card(
    null,
    form("Show", open, field("Site", "url", url, { required: true, placeholder: "example.org" })),
  );
  return [chooser, url ? oneSite(url) : allSites()];
}

function allSites() {
  const view = taskView();
  const host = (row) => h("a", { href: route("site", { url: new URL("/", row.at(-1)).href }) }, row[0]);
  const options = {
    cells: { host },
    hide: ["first_url"],
    empty: "The store is empty. Name a site above, and crawl it.",
  };
  view.run("views/sites", {}, { render: (task) => named(task, "sites", options) });
  return card("Stored sites", view.element);
}

function oneSite(url) {
  const [work, view] = [taskView(), taskView()];
  const overview = h("div", { class: "stack" });
  const load = () => view.run("views/site", { url }, { render, limit: 20, notices: false });

  function render(task) {
    const [summary] = records(task, "summary");
    const figures = {
      "Stored pages": summary.pages,
      Failed: summary.failed,
      "Last checked (UTC)": summary.last_checked?.slice(0, 16),
    };
    overview.replaceChildren(h("h1", {}, summary.host), facts(figures));
    return [
      card(
        "Broken links",
        hint("Links to pages that were gone when last fetched. Check the links to test all, and to find repairs."),
        named(task, "broken_links", { size: 20, empty: "None is known." }),
      ),
      card("Top pages", named(task, "top_pages", { size: 10, empty: "None is stored." })),
      card("Duplicates", named(task, "duplicates", { size: 10, empty: "None." })),
    ];
  }

  async function start(operation, render) {
    if (await work.run(operation, { url }, { summary: true, render })) load();
  }

  const repairs = (task) => [
    h("h2", {}, "Findings and repairs"),
    named(task, "findings", { empty: "Every link works." }),
  ];
  const actions = h(
    "div",
    { class: "row" },
    button("Check links and find repairs", () => start("check", repairs)),
    button("Crawl", () => start("crawl", () => null)),
  );
  load();
  return [card(null, overview, actions, work.element), view.element];
}
