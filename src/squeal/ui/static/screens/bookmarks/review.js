// A check changes nothing. The user applies its findings one by one, or those of one kind together.

import { records } from "../../api.js";
import { attempt, button, card, counted, form, h, hint, link, outward, show, stack, tick } from "../../dom.js";
import { named } from "../../table.js";
import { taskView, view } from "../../tasks.js";
import { details, editing } from "./editing.js";
import { placeIn } from "./place.js";

export default function review(owner, given, { offline }) {
  const options = { limit: 200_000, clip: 1_000_000 };
  const render = (task) => findings(task, owner);
  const checking = taskView({ render, summary: true, ...options });
  const stored = stack(given.stored && view("views/last_review", { owner }, render, { notices: false, ...options }));

  function start({ ask_helpers }) {
    show(stored);
    return checking.start("views/review", { owner, ask_helpers: Boolean(ask_helpers) }, { address: { stored: null } });
  }

  const helpers = tick(
    "Look for dead ones in archives and search engines, which sends them their addresses",
    "ask_helpers",
  );
  const about = hint(
    offline
      ? "Squeal is offline, so this goes by the stored pages."
      : "Asks for every page again, and keeps a copy of each.",
    " Nothing is changed until you apply it, and you can undo that. ",
    link("Show the last findings", "bookmarks", { view: "check", owner: given.owner, stored: 1 }),
  );
  return card(
    "Dead, moved and duplicate bookmarks",
    about,
    form("Check now", start, helpers),
    stored,
    checking.element,
  );
}

function findings(task, owner) {
  const all = records(task, "findings");
  if (!all.length) return hint(task.partial.length ? "Nothing was found so far." : "All are alive.");
  const [bulk, rows] = [h("div", { class: "row" }), stack()];
  const edits = editing(owner, refresh);
  let addresses = new Map(); // as they are now, by id

  let table = null;
  const whole = stack(bulk, rows);
  const place = placeIn(whole);
  const repairs = new Map(all.filter((one) => one.new_url).map((one) => [one.id, one.new_url]));

  // A duplicate is one only while both bookmarks are as they were checked, or have had their repairs.
  const isAt = (id, url) => addresses.has(id) && [url, repairs.get(id)].includes(addresses.get(id));
  const isOpen = ({ id, url, original, original_url }) =>
    original === null ? addresses.get(id) === url : isAt(id, url) && isAt(original, original_url);
  const ids = (chosen) => chosen.map((one) => one.id);
  const apply = {
    repair: (chosen) => edits.edit("repair_bookmarks", { ids: ids(chosen), urls: chosen.map((one) => one.new_url) }),
    delete: (chosen) => edits.edit("delete_bookmarks", { ids: ids(chosen) }),
    merge: (chosen) =>
      edits.edit("merge_bookmarks", { ids: ids(chosen), originals: chosen.map((one) => one.original) }),
  };

  function together(advice, text) {
    const chosen = all.filter((one) => one.advice === advice && isOpen(one));
    return chosen.length > 0 && button(text(chosen.length), () => apply[advice](chosen));
  }

  function actions({ id, verdict }) {
    const one = all.find((other) => other.id === id && other.verdict === verdict); // whole, where a table's cell is cut
    if (!isOpen(one))
      return h(
        "span",
        { class: "faint" },
        !addresses.has(id) ? "Deleted" : addresses.get(id) === one.url ? "Done" : "Changed",
      );
    return [
      one.new_url && button("Apply", () => apply.repair([one])),
      one.original !== null && button("Merge", () => apply.merge([one])),
      button("Edit", () => edits.open({ id })),
      button("Delete", () => apply.delete([one])),
    ];
  }

  const cells = {
    title: ({ title, url, folder, has_copy }) => [
      h("p", {}, outward(url, title ?? url)),
      h(
        "p",
        { class: "small faint" },
        [title && url, folder].filter(Boolean).join(" · "),
        " ",
        Boolean(has_copy) && link("saved copy", "page", { url: url.split("#")[0], view: "copy" }),
      ),
    ],
    new_url: ({ new_url, advice, confidence }) =>
      new_url && [
        h("p", {}, outward(new_url, new_url)),
        h("p", { class: "small faint" }, `${advice === "repair" ? "Sure" : "Unsure, so look first"}: ${confidence}`),
      ],
  };

  async function refresh() {
    const wanted = all.flatMap((one) => [one.id, one.original ?? one.id]);
    addresses = new Map((await details(owner, wanted)).map(({ id, href }) => [id, href]));
    const unsure = all.filter((one) => one.advice === "look" && isOpen(one)).length;
    show(
      bulk,
      together("repair", (count) => `Apply ${counted(count, "sure repair")}`),
      together("merge", (count) => `Merge ${counted(count, "duplicate")}`),
      together("delete", (count) => `Delete ${counted(count, "dead bookmark")} with no repair`),
      unsure > 0 && [
        hint(`Left for you to look at: ${counted(unsure, "unsure repair")}.`),
        button("Show those", () => table.filterBy("advice=look"), { class: "link" }),
      ],
    );
    const hide = ["url", "folder", "confidence", "advice", "has_copy", "id", "original", "original_url"];
    const headings = { title: "Bookmark", new_url: "Repair" };
    place.keep();
    table = named(task, "findings", { cells, actions, hide, headings, size: 50, drawn: place.restore });
    show(rows, table);
  }

  attempt(refresh);
  return whole;
}
