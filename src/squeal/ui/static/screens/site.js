import { changed, go, withoutArrangements } from "../address.js";
import { records, saveFile } from "../api.js";
import {
  button,
  card,
  choice,
  chosenTab,
  counted,
  facts,
  field,
  form,
  h,
  hint,
  link,
  number,
  row,
  tabs,
  tick,
} from "../dom.js";
import { named } from "../table.js";
import { taskView, view } from "../tasks.js";

const SCOPES = [
  ["host", "this host"],
  ["dir", "this folder"],
  ["site", "the whole domain"],
  ["any", "any site"],
];

const part = (title, name, empty, about) => ({
  title,
  build(url) {
    const rows = view("views/site_part", { url, part: name }, (task) => named(task, name, { size: 25, empty }), {
      notices: false,
    });
    return Object.assign(card(null, about && hint(about), rows), { load: rows.load });
  },
});

const TABS = {
  broken: part(
    "Broken links",
    "broken_links",
    "None is known.",
    "Links to pages that failed when last fetched. A crawl fetches only what is in its scope; a check tests every link.",
  ),
  pages: part("Pages", "pages", "None is stored. Crawl the site."),
  top: part("Top pages", "top_pages", "None is stored."),
  duplicates: part("Duplicates", "duplicates", "None."),
  check: { title: "Check and repair", build: check },
  audit: { title: "Audit", build: audit },
};

export default function site(given, about) {
  const address = field("Site", "url", given.url, { required: true, placeholder: "example.org" });
  const chooser = card(
    null,
    form("Show", (fields) => go("site", fields), address),
  );
  return [chooser, given.url ? oneSite(given, about) : allSites()];
}

function allSites() {
  const cells = { site: ({ site, first_url }) => link(site, "site", { url: `${first_url.split(":")[0]}://${site}/` }) };
  const empty = "The store is empty. Name a site above, and crawl it.";
  const render = (task) => named(task, "sites", { cells, hide: ["first_url"], empty, size: 50 });
  return card("Stored sites", view("views/sites", {}, render, { notices: false }));
}

function oneSite({ url, view: asked, scope, max_pages = 1000, depth }, { offline }) {
  const tab = chosenTab(TABS, asked);
  const overview = view("views/site", { url }, summary, { notices: false });
  const content = TABS[tab].build(url, overview);
  const crawled = (task) =>
    hint(
      records(task, "crawl")
        .map(({ verdict, pages }) => `${number(pages)} ${verdict}`)
        .join(", "),
    );
  const crawling = taskView({ key: "crawl", render: crawled, ended: () => (overview.load(), content.load?.()) });

  function crawl(fields) {
    const args = {
      url,
      scope: fields.scope,
      max_pages: Number(fields.max_pages),
      depth: fields.depth && Number(fields.depth),
    };
    return crawling.start("crawl", args, {
      address: { depth: null, ...fields },
      settings: fields.again && { max_age: 0 },
    });
  }

  const options = [
    choice("Scope", "scope", SCOPES, scope),
    field("Pages at most", "max_pages", max_pages, { type: "number", min: 1, required: true, size: "narrow" }),
    field("Clicks deep", "depth", depth, { type: "number", min: 0, size: "narrow", placeholder: "any" }),
    tick("Fetch fresh pages again too", "again"),
  ];
  const sections = tabs("About the site", TABS, tab, (name) => changed({ ...withoutArrangements(), view: name }));
  return [card(null, overview, !offline && form("Crawl", crawl, options), crawling.element), sections, content];
}

function summary(task) {
  const [{ site, typed, pages, failed, checked }] = records(task, "summary");
  return [
    h("h1", {}, site),
    site !== typed && hint(`${typed} redirects here.`),
    pages
      ? facts({ "Stored pages": number(pages), Failed: number(failed), "Last checked (UTC)": checked })
      : hint("No page of it is stored, so nothing is known of it yet."),
  ];
}

function check(url, overview) {
  const empty = (task) => (task.partial.length ? "None so far." : "Every link works.");
  const checking = taskView({
    key: "check",
    summary: true,
    render: (task) => named(task, "findings", { empty: empty(task) }),
    ended: () => overview.load(),
  });
  const about = hint("Crawls under this address, tests every link, and looks for the new address of each dead one.");
  return card(
    null,
    about,
    row(button("Check the links", () => checking.start("check", { url }), { class: "primary" })),
    checking.element,
  );
}

function audit(url, overview) {
  function outcome(task) {
    const [{ pages }] = records(task, "summary");
    const said = hint(`${counted(pages, "page")} audited, with ${counted(task.tables[0].total, "finding")}.`);
    return h(
      "div",
      { class: "row small" },
      said,
      button("Download the report", () => saveFile(task)),
    );
  }

  function render(task) {
    const meanings = new Map(records(task, "meanings").map(({ name, meaning }) => [name, meaning]));
    const findings = named(task, "findings", { size: 25, empty: "No finding is on record for this site." });
    const rule = ({ rule }) => [
      button(rule, () => findings.filterBy(`rule=${rule}`), { class: "link" }),
      " ",
      h("span", { class: "faint" }, meanings.get(rule)),
    ];
    const [first] = records(task, "rules");
    return [
      first &&
        card(
          `The audit of ${first.audited} UTC`,
          named(task, "rules", { cells: { rule }, hide: ["audited"], size: 15 }),
        ),
      card("Findings", findings),
    ];
  }

  const last = view("views/site_audit", { url }, render, { notices: false });
  const auditing = taskView({ key: "audit", render: outcome, ended: () => (last.load(), overview.load()) });
  const start = ({ external, max_pages }) =>
    auditing.start("audit", { url, external: Boolean(external), max_pages: Number(max_pages) });
  const options = [
    field("Pages at most", "max_pages", 20_000, { type: "number", min: 1, required: true, size: "narrow" }),
    tick("Test links to other sites", "external", true),
  ];
  const about = hint("Crawls under this address, and looks for faults in links, redirects, titles, sitemaps and more.");
  return [card(null, about, form("Audit", start, options), auditing.element), last];
}
