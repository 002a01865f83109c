import { records } from "../api.js";
import { neighbourhood } from "../graph.js";
import { button, card, counted, facts, field, form, h, hint, outward, pageLink, route } from "../dom.js";
import { badge, named } from "../table.js";
import { taskView } from "../task.js";

export default function page({ url }) {
  const open = (fields) => (location.hash = route("page", fields));
  const chooser = card(
    null,
    form("Show", open, field("Page", "url", url, { required: true, placeholder: "example.org/a-page" })),
  );
  if (!url)
    return [
      chooser,
      hint("What the store knows of a page: its links in and out, its outline, its versions and pages like it."),
    ];

  const view = taskView();
  const load = () => view.run("views/page", { url }, { render, limit: 300, notices: false });

  function render(task) {
    const [about] = records(task, "page");
    const fetching = taskView();
    const similar = taskView();
    const total = (name) => task.tables.find((table) => table.name === name).total;
    const totals = { in: counted(total("links_in"), "link"), out: counted(total("links_out"), "link") };

    async function fetchNow() {
      const done = await fetching.run("query", { sql: "FETCH link(source_url = ?)", parameters: [url] });
      if (done?.state === "done" && !done.partial.length) load();
    }

    const actions = h(
      "div",
      { class: "row" },
      button(about ? "Fetch if stale" : "Fetch it", fetchNow),
      h("a", { href: route("site", { url }) }, "Its site"),
      about?.verdict === "gone" && h("a", { href: route("find", { what: "moved", url }) }, "Where did it go?"),
    );
    similar.run(
      "views/page_similar",
      { url },
      { notices: false, render: (done) => named(done, "similar", { empty: "Nothing in the store is like it." }) },
    );
    return [
      card(null, heading(about, url), actions, fetching.element),
      h(
        "div",
        { class: "beside" },
        card("Neighbourhood", neighbourhood(about?.url, records(task, "links_in"), records(task, "links_out"), totals)),
        card("Outline", outline(records(task, "outline"))),
      ),
      card("Similar pages", similar.element),
      card("Links in", named(task, "links_in", { size: 10, empty: "No stored page links here." })),
      card("Links out", named(task, "links_out", { size: 10, empty: "None." })),
      card("Versions", named(task, "versions", { size: 10, empty: "None is stored." })),
    ];
  }

  load();
  return [chooser, view.element];
}

function heading(about, url) {
  if (!about) return [h("h1", {}, url), hint("This page is not in the store.")];
  return [
    h("h1", {}, about.title ?? about.url),
    h("p", {}, outward(about.url, about.url)),
    facts({
      Verdict: [badge(about.verdict), " ", about.error],
      "Redirects to": about.final_url && about.final_url !== about.url ? pageLink(about.final_url) : null,
      Type: about.content_type,
      Size: about.bytes && counted(about.bytes, "byte"),
      Language: about.lang,
      "Checked (UTC)": about.checked_at?.slice(0, 16),
      Flags:
        [about.noindex && "noindex", about.needs_javascript && "needs JavaScript"].filter(Boolean).join(", ") || null,
    }),
  ];
}

function outline(headings) {
  const line = ({ level, text }) => h("p", {}, "\u2003".repeat(level - 1), text);
  return headings.length ? h("div", { class: "outline" }, headings.map(line)) : hint("No headings.");
}
