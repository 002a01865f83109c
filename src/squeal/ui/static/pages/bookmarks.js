import { call, download, records, save, token } from "../api.js";
import { button, card, counted, h, hint, outward, route, show, tick } from "../dom.js";
import { named } from "../table.js";
import { taskView } from "../task.js";

export default function bookmarks({ owner = "me" }, about) {
  const [cycle, advice, importing, collection] = [taskView(), taskView(), taskView(), taskView()];
  const showAdvice = () => advice.run("recommendations", { owner }, { render: byFolder, limit: 100_000 });
  const showCollection = () => collection.run("bookmarks", { owner }, { render: listing, limit: 50, notices: false });

  function byFolder(task) {
    const folders = Map.groupBy(records(task, "recommendations"), (one) => one.folder);
    if (!folders.size) return hint("There are no open recommendations.");
    return [...folders].map(([folder, pages]) => card(folder || "Unfiled", pages.map(recommendation)));
  }

  function recommendation({ url, title, reason, method, feedback }) {
    const outcome = taskView();
    const buttons = h("div", { class: "row small" }, button("Add", () => act("add", "Added")), button("Delete", () => act("delete", "Deleted")));

    async function act(action, past) {
      const task = await outcome.run("feedback", { url, action, owner });
      if (task?.state === "done" && past) show(buttons, h("span", { class: "faint" }, past));
      if (action === "add") showCollection();
    }

    const read = () => act("read");
    const link = outward(url, title || url, { onclick: read, onauxclick: (event) => event.button === 1 && read() });
    const details = h("p", { class: "faint small" }, [url, `by ${method}`, reason, feedback].filter(Boolean).join(" · "));
    return h("div", { class: "advice" }, h("div", {}, link, details, outcome.element), buttons);
  }

  function listing(task) {
    const others = records(task, "owners").filter((one) => one.owner !== owner);
    const link = (one) => h("a", { href: route("bookmarks", { owner: one.owner }) }, `${one.owner} (${one.bookmarks})`);
    return [
      others.length > 0 && h("div", { class: "row" }, hint("Other collections:"), others.map(link)),
      named(task, "bookmarks", { size: 50, empty: "None yet. Export them from your browser, and import the file." }),
    ];
  }

  async function recommend() {
    const render = (task) => hint(counted(task.tables[0].total, "new recommendation") + ".");
    await cycle.run("recommend", { owner, ask_helpers: helpers.control.checked }, { render });
    showAdvice();
  }

  async function importFile() {
    const [file] = picker.files;
    const render = (task) => hint(records(task, "imported").map((done) => `${done.imported} imported, ${done.skipped} skipped.`));
    await importing.run("import_bookmarks", { owner, name: file.name, data: await base64(file) }, { render });
    picker.value = "";
    showCollection();
    showAdvice();
  }

  async function exportFile() {
    const task = await importing.run("export_bookmarks", { owner }, { limit: 0, render: () => null });
    if (task?.state !== "done") return;
    const [{ name, text }] = records(await call("GET", `tasks/${task.id}`), "file");
    save(name, new Blob([text]));
  }

  const helpers = tick("Send words from my bookmarks to the search helpers", "ask_helpers");
  const picker = h("input", { type: "file", hidden: true, onchange: importFile });
  showAdvice();
  showCollection();
  return h("div", { class: "beside" },
    h("div", { class: "stack" },
      card("Recommendations",
        hint("Squeal learns from what you add, delete, read and pass over."),
        h("div", { class: "row" }, button("Recommend now", recommend, { class: "primary" }), helpers),
        cycle.element),
      advice.element,
      card(owner === "me" ? "Your bookmarks" : `Bookmarks of ${owner}`,
        h("div", { class: "row" }, button("Import a file", () => picker.click()), picker, button("Export", exportFile)),
        importing.element,
        collection.element)),
    extension(about));
}

function extension(about) {
  const address = () => navigator.clipboard.writeText(`${location.origin}/?token=${token()}`);
  return card("In your browser",
    hint("The extension keeps a “Recommended by Squeal” folder among your own bookmarks. In Chromium, load this folder unpacked:"),
    h("code", {}, about.extension),
    hint("In Firefox, load the zip as a temporary add-on. Then paste the address into its options."),
    h("div", { class: "row small" }, button("Download zip", () => download("extension.zip")), button("Copy address", address)));
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result.split(",")[1] ?? ""), onerror: reject });
    reader.readAsDataURL(file);
  });
}
