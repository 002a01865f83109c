import { go } from "../../address.js";
import { perform, records, save } from "../../api.js";
import {
  attempt,
  button,
  card,
  choice,
  dialog,
  field,
  form,
  h,
  hint,
  link,
  number,
  outward,
  problem,
  row,
  shortened,
  show,
  stack,
  tick,
  toast,
} from "../../dom.js";
import { badge, named } from "../../table.js";
import { view } from "../../tasks.js";
import { details, editing, marksIn } from "./editing.js";
import { placeIn } from "./place.js";
import { foldersOf, ways } from "./side.js";

const FORMATS = [
  ["html", "HTML, for any browser"],
  ["json", "JSON"],
  ["xbel", "XBEL"],
];

export default function collection(owner, given) {
  const { words = "", tag = "", mark = "" } = given;
  const path = pathIn(given.folder);
  const here = (changes) => ({ owner: given.owner, words, tag, mark, folder: given.folder, ...changes });
  const [selected, bar, heading, transfer] = [new Set(), h("div", { class: "row small" }), stack(), stack()];
  let [paths, table] = [[], null];

  async function reload() {
    selected.clear();
    place.keep();
    await Promise.all([side.load(), listing.load()]);
  }

  const edits = editing(owner, reload, () => paths);

  function drawSide(task) {
    const folders = foldersOf(task);
    const [last] = records(task, "last_edit");
    paths = folders.map((one) => one.path.join("/"));
    show(heading, folderHeading(folders.find((one) => one.key === JSON.stringify(path))));
    const undo = last && button(`Undo: ${last.description}`, () => edits.undo(last), { "data-focus": "undo" });
    return [undo && h("div", { class: "small" }, undo), ways(task, folders, { owner, path, here })];
  }

  /** Resolves when the folder is shown, since a new screen clears the message of the last. */
  function visit(to) {
    const drawn = new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
    go("bookmarks", here({ folder: to.length ? JSON.stringify(to) : null }));
    return drawn;
  }

  function folderHeading(folder) {
    const narrowed = Object.entries({ tag, mark }).map(
      ([name, value]) =>
        value && [h("span", { class: "badge" }, value), link(`any ${name}`, "bookmarks", here({ [name]: null }))],
    );
    if (!path.length) return (tag || mark) && h("div", { class: "row small" }, narrowed);
    if (!folder) return hint(`There is no folder ${path.join(" / ")}.`);
    const actions = [
      button("Edit the folder", () => edits.openFolder(path, folder.note, visit)),
      button("Delete the folder", () => edits.deleteFolder(path, visit)),
    ];
    return [
      h("div", { class: "row small" }, h("h3", {}, path.join(" / ")), narrowed, actions),
      folder.note && h("p", { class: "prose" }, folder.note),
    ];
  }

  function choose(ids) {
    selected.clear();
    for (const id of ids) selected.add(id);
    for (const box of table.querySelectorAll("[data-id]")) box.checked = selected.has(Number(box.dataset.id));
    drawSelection();
  }

  function drawSelection() {
    const ids = [...selected];
    const everyId = async () => (await table.everyRow()).map((one) => one.id);
    show(
      bar,
      button("Select all", async () => choose(await everyId()), { "data-focus": "all" }),
      ids.length > 0 && [
        button("Select none", () => choose([])),
        h("span", {}, `${number(ids.length)} selected`),
        button("Tag", () => edits.tag(ids)),
        button("Move", () => edits.move(ids)),
        button("Delete", () => edits.edit("delete_bookmarks", { ids })),
      ],
    );
  }

  function drawListing(task) {
    const toggle =
      (id) =>
      ({ target }) => (target.checked ? selected.add(id) : selected.delete(id), drawSelection());
    const leading = ({ id, title, href }) =>
      h("input", {
        type: "checkbox",
        checked: selected.has(id),
        onchange: toggle(id),
        "data-id": id,
        "aria-label": `Select ${title ?? href ?? "the separator"}`,
      });
    const actions = ({ id, is_separator, href, has_copy }) => [
      Boolean(has_copy) && link("Saved copy", "page", { url: href.split("#")[0], view: "copy" }),
      !is_separator && button("Edit", () => edits.open({ id })),
      button("×", () => edits.edit("delete_bookmarks", { ids: [id] }), { "aria-label": "Delete", title: "Delete" }),
    ];
    const cells = {
      title: (one) => summary(one, words),
      folder: ({ folder_list }) => listed(folder_list).join(" / "),
      tags: ({ tag_list }) => listed(tag_list).map((tag) => [link(`#${tag}`, "bookmarks", here({ tag })), " "]),
      added: ({ added }) => added,
      verdict: ({ verdict }) => verdict && badge(verdict),
    };
    const isNarrowed = tag || mark || path.length > 0;
    const wider =
      words && isNarrowed && link("Search the whole collection", "bookmarks", { owner: given.owner, words });
    const empty =
      words || isNarrowed ? ["None. ", wider] : "None yet. Export them from your browser, and import the file.";
    const hide = ["id", "href", "note", "folder_list", "tag_list", "flags", "has_copy", "is_separator", "match"];
    const headings = { verdict: "Last fetch" };
    table = named(task, "bookmarks", {
      size: 50,
      cells,
      headings,
      leading,
      actions,
      hide,
      empty,
      drawn: () => (place.restore(), attempt(showIcons)),
      filtered: () => choose([]), // or Delete would take bookmarks that the filter hides
    });
    if (!task.tables[0].total) place.restore();
    drawSelection();
    return [task.tables[0].total > 0 && bar, table];
  }

  async function showIcons() {
    const places = new Map([...table.querySelectorAll("[data-icon]")].map((one) => [Number(one.dataset.icon), one]));
    for (const { id, icon } of await details(owner, [...places.keys()])) {
      if (icon?.startsWith("data:image/"))
        show(places.get(id), h("img", { src: icon, alt: "", width: 16, height: 16 }));
    }
  }

  const whose = () => search.elements.owner.value.trim() || "me";

  async function importFile() {
    const [[file], to] = [picker.files, whose()];
    show(transfer, hint(`Importing ${file.name}…`));
    try {
      const task = await perform("import_bookmarks", { owner: to, name: file.name, data: await base64(file) });
      const [{ imported, skipped }] = records(task, "imported");
      const said = `${number(imported)} imported, ${number(skipped)} skipped.`;
      const notes = task.notices.map((notice) => h("p", { class: "note" }, notice));
      show(
        transfer,
        hint(said, to !== owner && [" They are in the collection of ", link(to, "bookmarks", { owner: to }), "."]),
        notes,
      );
      await reload();
    } catch (error) {
      show(transfer, problem(error));
    } finally {
      picker.value = "";
    }
  }

  function exportFile() {
    async function submit({ format, recommendations }) {
      const task = await perform("export_bookmarks", {
        owner: whose(),
        format,
        recommendations: Boolean(recommendations),
      });
      const [{ name, text }] = records(task, "file");
      save(name, new Blob([text]));
      toast(["Exported", ...task.notices].join(", ") + ".");
    }
    const also = tick("Add the open recommendations, in a folder of their own", "recommendations");
    dialog("Export", "Download", submit, choice("Format", "format", FORMATS), also);
  }

  const side = view("views/bookmark_overview", { owner }, drawSide, {
    notices: false,
    limit: 100_000,
    clip: 1_000_000,
  });
  const listing = view("views/bookmarks", { owner, words, tag, mark, folder: path }, drawListing, {
    notices: false,
    limit: 0,
  });
  const place = placeIn(listing);
  const aside = h("aside", { class: "card side", tabindex: -1, "aria-label": "Folders and tags" }, side);
  const picker = h("input", { type: "file", hidden: true, onchange: importFile });
  const search = form(
    "Search",
    (fields) => go("bookmarks", fields.owner === owner ? here({ words: fields.words }) : fields),
    field("Words of a bookmark, or of its page's text", "words", words, { type: "search" }),
    field("Owner", "owner", owner, { size: "narrow" }),
  );
  const actions = row(
    h("h2", {}, owner === "me" ? "Your bookmarks" : `Bookmarks of ${owner}`),
    button("Folders and tags", () => aside.focus(), { class: "link" }), // they come after all the rows
    h("span", { class: "push" }),
    button("Add", () => edits.open({ folder: path.join("/") })),
    button("Import a file", () => picker.click()),
    picker,
    button("Export", exportFile),
  );
  const advice =
    words &&
    hint(
      "A page's text is searched once it is stored. ",
      link("A check", "bookmarks", { view: "check", owner: given.owner }),
      " fetches them all.",
    );
  return h("div", { class: "beside" }, card(null, actions, transfer, search, advice, heading, listing), aside);
}

/** The items of a JSON list, unless the table has cut it short. */
const listed = (list) => (list.endsWith("…") ? [] : JSON.parse(list));

function summary({ id, is_separator, title, href, note, match, flags }, words) {
  if (is_separator) return h("hr", { "aria-label": "Separator" });
  const marks = marksIn(flags).map((mark) => h("span", { class: "badge plain" }, mark));
  return h(
    "div",
    { class: "bookmark" },
    h("p", {}, h("span", { "data-icon": id, class: "icon" }), outward(href, title ?? shortened(href, 120))),
    title && h("p", { class: "small faint" }, shortened(href, 120)),
    note && h("p", { class: "small remark" }, note),
    match && h("p", { class: "small" }, marked(match, words)),
    h("p", { class: "row small" }, marks),
  );
}

/** Marks the words that were searched for, also with another ending. */
function marked(text, words) {
  const parts = (whole) => whole.split(/([\p{L}\p{N}]+)/u);
  const stems = parts(words.toLowerCase())
    .filter((_, n) => n % 2)
    .map((word) => word.slice(0, Math.max(4, word.length - 3)));
  const isWanted = (word) => stems.some((stem) => (stem.length < 4 ? word === stem : word.startsWith(stem)));
  return parts(text).map((part) => (isWanted(part.toLowerCase()) ? h("mark", {}, part) : part));
}

function pathIn(text) {
  try {
    return JSON.parse(text).map(String);
  } catch {
    return [];
  }
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const onload = () => resolve(reader.result.split(",")[1] ?? "");
    const reader = Object.assign(new FileReader(), { onload, onerror: () => reject(reader.error) });
    reader.readAsDataURL(file);
  });
}
