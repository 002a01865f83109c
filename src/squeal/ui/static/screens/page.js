import { go, redraw, route } from "../address.js";
import { records } from "../api.js";
import {
  button,
  card,
  chosenTab,
  counted,
  facts,
  field,
  form,
  h,
  hint,
  link,
  outward,
  pageLink,
  row,
  tabs,
} from "../dom.js";
import { linkPicture } from "../picture.js";
import { preview } from "../preview.js";
import { badge, named } from "../table.js";
import { taskView, view } from "../tasks.js";

const TABS = {
  links: { title: "Links", build: links },
  copy: { title: "Saved copy", build: savedCopy },
  versions: { title: "Versions", build: versions },
  similar: { title: "Similar pages", build: similar },
};

export default function page({ url, ...given }, { offline }) {
  const address = field("Page", "url", url, { required: true, placeholder: "example.org/a-page" });
  const chooser = card(
    null,
    form("Show", (fields) => go("page", fields), address),
  );
  if (!url)
    return [
      chooser,
      hint("What the store knows of a page: its links in and out, its saved copy, its versions and pages like it."),
    ];

  const tab = chosenTab(TABS, given.view);
  const fetching = taskView({ render: outcome, notices: false, ended: redraw });

  function render(task) {
    const [about] = records(task, "page");
    const fetchNow = () => fetching.start("views/fetch", { url }, { settings: { max_age: 0 } });
    const actions = row(
      !offline && button(about ? "Fetch again" : "Fetch it", fetchNow),
      about?.verdict === "ok" && link("Get its data", "extract", { url }),
      link("Its site", "site", { url }),
      about?.verdict === "gone" && link("Where did it go?", "find", { what: "moved", url }),
    );
    return [heading(about, url), actions];
  }

  return [
    chooser,
    card(null, view("views/page", { url }, render, { notices: false }), fetching.element),
    tabs("About the page", TABS, tab, (name) => route("page", { url, view: name })),
    TABS[tab].build(url, given),
  ];
}

function outcome(task) {
  const [{ verdict, error }] = records(task, "rows");
  return verdict === "ok" ? hint("Fetched.") : h("p", { class: "note partial" }, `The fetch failed: ${error}`);
}

function heading(about, url) {
  if (!about) return [h("h1", {}, url), hint("This page is not in the store.")];
  return [
    h("h1", {}, about.title ?? about.url),
    h("p", {}, outward(about.url, about.url)),
    facts({
      Verdict: [badge(about.verdict), " ", about.error],
      "Redirects to": about.final_url !== about.url && pageLink(about.final_url),
      Type: about.content_type,
      Size: about.bytes && counted(about.bytes, "byte"),
      Language: about.lang,
      "Changed (UTC)": about.verdict === "ok" && about.fetched_at?.slice(0, 16),
      "Checked (UTC)": about.checked_at?.slice(0, 16),
      Flags:
        [about.noindex && "noindex", about.needs_javascript && "needs JavaScript"].filter(Boolean).join(", ") || null,
    }),
  ];
}

function links(url) {
  function render(task) {
    const [about] = records(task, "page");
    const whyNone = !about
      ? "The page is not stored."
      : about.error
        ? `None are known: ${about.error}.`
        : about.needs_javascript
          ? "None without its scripts."
          : "The page has none.";
    const sides = {
      in: named(task, "links_in", { size: 10, empty: "No stored page links here." }),
      out: named(task, "links_out", { size: 10, empty: whyNone }),
    };

    function open(side, start) {
      sides[side].filterBy(start && `${side === "in" ? "source_url" : "dest_url"}:"${start.replaceAll('"', '""')}"`);
      sides[side].scrollIntoView({ block: "center" });
    }

    return [
      card(null, linkPicture(records(task, "sources"), records(task, "targets"), open)),
      card("Links in", sides.in),
      card("Links out", sides.out),
    ];
  }
  return view("views/page_links", { url }, render, { notices: false });
}

function savedCopy(url, { version }) {
  const line = ({ level, text }) => h("p", {}, "\u2003".repeat(level - 1), text);
  const outline = (task) =>
    task.tables[0].total
      ? h("div", { class: "outline", tabindex: 0 }, records(task, "outline").map(line))
      : hint("The page, as it answers now, has no headings.");
  const number = Number.parseInt(version) || undefined;
  const copy = card(number ? `Version ${number}` : "The last copy that worked", preview(url, { version: number }));
  return number
    ? copy
    : h(
        "div",
        { class: "beside" },
        copy,
        card("Outline", view("views/page_outline", { url }, outline, { notices: false, limit: 1000 })),
      );
}

function versions(url, given) {
  function render(task) {
    const all = records(task, "versions");
    const find = (number) => all.find((one) => one.version === Number(number));
    const newer = find(given.to) ?? all[0];
    const older = find(given.from) ?? find(newer?.version - 1);
    const address = (changes) => ({
      url,
      view: "versions",
      from: older?.version,
      to: newer?.version,
      source: given.source,
      ...changes,
    });
    const actions = ({ version }) => [
      link("Read", "page", { url, view: "copy", version }),
      version > 1 && link("What changed", "page", address({ from: version - 1, to: version })),
      version < all[0].version &&
        link("Compare with the latest", "page", address({ from: version, to: all[0].version })),
    ];
    const other = link(
      given.source ? "Compare the text" : "Compare the source",
      "page",
      address({ source: !given.source && 1 }),
    );
    const args = older && { url, since: older.fetched_at, until: newer.fetched_at, source: Boolean(given.source) };
    return [
      card("Versions", named(task, "versions", { size: 10, actions, hide: ["md5"], empty: "None is stored." })),
      older
        ? card(
            `From version ${older.version} to ${newer.version}`,
            h("p", { class: "small" }, other),
            view("views/page_diff", args, differences, { limit: 5000 }),
          )
        : all.length > 0 && hint("There is one version. “Fetch again” stores another if the page has changed."),
      task.tables[1].total > 0 && card("Changes of status and title", named(task, "changes", { size: 10 })),
    ];
  }
  return view("views/page_versions", { url }, render, { notices: false, limit: 10_000 });
}

function differences(task) {
  const tags = { "+": "ins", "-": "del" };
  const draw = ({ line }) => (line.startsWith("@@") ? h("hr") : h(tags[line[0]] ?? "div", {}, line));
  const lines = records(task, "lines");
  return [
    lines.length > 0 && h("div", { class: "diff", tabindex: 0 }, lines.map(draw)),
    lines.length < task.tables[0].total &&
      hint(`The first ${counted(lines.length, "line")}. \`squeal diff\` gives them all.`),
    task.tables[1].total > 0 && named(task, "links", { size: 10 }),
  ];
}

function similar(url) {
  const render = (task) => named(task, "similar", { empty: "Nothing in the store is like it." });
  return card(
    null,
    view("views/page_similar", { url }, render, { notices: false }),
    link("Look beyond the store", "find", { what: "similar", urls: url }),
  );
}
