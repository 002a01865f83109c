import { perform, records } from "../../api.js";
import { button, card, counted, h, hint, outward, show, tick } from "../../dom.js";
import { taskView, view } from "../../tasks.js";

export default function recommendations(owner) {
  let opened = null; // the folders, which stay so after a cycle
  const said = (task) => hint(counted(task.tables[0].total, "new recommendation") + ".");
  const cycle = taskView({ render: said, ended: () => advice.load() });
  const advice = view("recommendations", { owner }, render, { limit: 100_000, notices: false });

  function render(task) {
    const folders = Map.groupBy(records(task, "recommendations"), (one) => one.folder);
    if (!folders.size) return hint("There are no open recommendations.");
    const latest = Math.max(...[...folders.values()].map((pages) => pages.at(-1).cycle));
    opened ??= new Set([...folders.keys()].slice(0, 1));
    return [...folders].map(([name, pages]) => {
      const isNew = (page) => latest > 1 && page.cycle === latest;
      const fresh = pages.filter(isNew).length;
      const count = h("span", { class: "faint" }, `(${pages.length}${fresh ? `, ${fresh} new` : ""})`);
      const summary = h("summary", {}, h("strong", {}, name), " ", count);
      const items = pages.toSorted((a, b) => b.cycle - a.cycle).map((page) => recommendation(owner, page, isNew(page)));
      const ontoggle = ({ target }) => (target.open ? opened.add(name) : opened.delete(name));
      return h("details", { class: "card", open: opened.has(name), ontoggle }, summary, items);
    });
  }

  const recommend = () => cycle.start("recommend", { owner, ask_helpers: helpers.control.checked });
  const helpers = tick("Send words from my bookmarks to the search helpers", "ask_helpers");
  const actions = h("div", { class: "row" }, button("Recommend now", recommend, { class: "primary" }), helpers);
  const about = hint("Squeal learns from what you add, delete, read and pass over.");
  return [card(owner === "me" ? "For you" : `For ${owner}`, about, actions, cycle.element), advice];
}

function recommendation(owner, { url, title, reason, method, feedback }, isNew) {
  const add = button("Add", () => act("add", "Added"), { "data-focus": "rate" });
  const buttons = h(
    "div",
    { class: "row small" },
    add,
    button("Delete", () => act("delete", "Deleted"), { "data-focus": "rate" }),
  );

  async function act(action, past) {
    await perform("rate_recommendation", { url, action, owner });
    if (past) show(buttons, h("span", { class: "faint", tabindex: -1, "data-focus": "rate" }, past));
  }

  const read = () => act("read");
  const link = outward(url, title || url, { onclick: read, onauxclick: (event) => event.button === 1 && read() });
  const details = h("p", { class: "faint small" }, [url, `by ${method}`, reason, feedback].filter(Boolean).join(" · "));
  const badge = isNew && [" ", h("span", { class: "badge small" }, "new")];
  return h("div", { class: "advice" }, h("div", {}, link, badge, details), buttons);
}
