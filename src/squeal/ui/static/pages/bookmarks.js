import { call, download, records, save, token } from "../api.js";
import { button, card, counted, field, form, h, hint, route, tabs, tick } from "../dom.js";
import { named } from "../table.js";
import { taskView } from "../task.js";
import recommendations from "./recommendations.js";

const VIEWS = {
  collection: { title: "Collection", build: collection },
  recommendations: { title: "Recommendations", build: recommendations },
  check: { title: "Check", build: check },
};

export default function bookmarks({ view, ...given }, about) {
  const current = Object.hasOwn(VIEWS, view) ? view : "collection";
  const owner = given.owner || "me";
  return [
    tabs("Bookmarks", VIEWS, current, (name) => route("bookmarks", { view: name, owner: given.owner })),
    h(
      "div",
      { class: "beside" },
      h("div", { class: "stack" }, VIEWS[current].build(owner, given, about)),
      extension(about),
    ),
  ];
}

function collection(owner, { words = "" }) {
  const [transfer, listing] = [taskView(), taskView()];
  const load = () => listing.run("views/bookmarks", { owner, words }, { render, limit: 50, notices: false });

  function render(task) {
    const others = records(task, "owners").filter((one) => one.owner !== owner);
    const link = (one) => h("a", { href: route("bookmarks", { owner: one.owner }) }, `${one.owner} (${one.bookmarks})`);
    const empty = words ? "None has all those words." : "None yet. Export them from your browser, and import the file.";
    return [
      others.length > 0 && h("div", { class: "row" }, hint("Other collections:"), others.map(link)),
      named(task, "bookmarks", { size: 50, empty }),
    ];
  }

  async function importFile() {
    const [file] = picker.files;
    const said = (done) =>
      `${done.imported.toLocaleString("en")} imported, ${done.skipped.toLocaleString("en")} skipped.`;
    const render = (task) => hint(records(task, "imported").map(said));
    await transfer.run("import_bookmarks", { owner, name: file.name, data: await base64(file) }, { render });
    picker.value = "";
    load();
  }

  async function exportFile() {
    const task = await transfer.run("export_bookmarks", { owner }, { limit: 0, render: () => null });
    if (task?.state === "done") await saveFile(task).catch(transfer.fail);
  }

  const picker = h("input", { type: "file", hidden: true, onchange: importFile });
  const search = (fields) => (location.hash = route("bookmarks", fields));
  const fields = [
    field("Words of a title, address, folder, tag or note", "words", words),
    field("Owner", "owner", owner),
  ];
  const actions = [button("Import a file", () => picker.click()), picker, button("Export", exportFile)];
  const title = owner === "me" ? "Your bookmarks" : `Bookmarks of ${owner}`;
  load();
  return card(
    title,
    h("div", { class: "row" }, actions),
    transfer.element,
    form("Show", search, fields),
    listing.element,
  );
}

function check(owner, given, { offline }) {
  const checking = taskView();

  function render(task) {
    const findings = named(task, "findings", { empty: "All are alive.", hide: ["confidence"] });
    if (!task.tables.some((table) => table.name === "file")) return findings;
    const [{ checked, repaired, dropped }] = records(task, "summary");
    const copy = button("Download the repaired copy", () => saveFile(task).catch(checking.fail));
    const summary = hint(`${counted(checked, "bookmark")} checked, ${repaired} repaired, ${dropped} dropped.`);
    return [h("div", { class: "row" }, summary, repaired + dropped > 0 && copy), findings];
  }

  function submit({ drop_dead, drop_duplicates }) {
    const args = { owner, drop_dead: Boolean(drop_dead), drop_duplicates: Boolean(drop_duplicates) };
    checking.run("check_bookmarks", args, { render });
  }

  const source = offline ? "Squeal is offline, so this goes by the stored pages." : "Asks for every page again.";
  const about = hint(source, " Repairs go into a copy, and your stored bookmarks stay as they are.");
  const ticks = [tick("Drop dead ones", "drop_dead"), tick("Drop duplicates", "drop_duplicates")];
  return card("Dead, moved and duplicate bookmarks", about, form("Check now", submit, ticks), checking.element);
}

async function saveFile(task) {
  const [{ name, text }] = records(await call("GET", `tasks/${task.id}?limit=1`), "file");
  save(name, new Blob([text]));
}

function extension(about) {
  const address = () => navigator.clipboard.writeText(`${location.origin}/?token=${token()}`);
  return card(
    "In your browser",
    hint("The extension keeps a “Recommended by Squeal” folder among your own bookmarks."),
    hint("In Chromium, load this folder unpacked:"),
    h("code", {}, about.extension),
    hint("In Firefox, load the zip as a temporary add-on. Then paste the address into its options."),
    h(
      "div",
      { class: "row small" },
      button("Download zip", () => download("extension.zip")),
      button("Copy address", address),
    ),
  );
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const onload = () => resolve(reader.result.split(",")[1] ?? "");
    const reader = Object.assign(new FileReader(), { onload, onerror: reject });
    reader.readAsDataURL(file);
  });
}
