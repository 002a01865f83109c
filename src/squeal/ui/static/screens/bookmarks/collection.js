import { go, route } from "../../address.js";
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
  row,
  shortened,
  show,
  stack,
  tick,
  toast,
} from "../../dom.js";
import { badge, named } from "../../table.js";
import { view } from "../../tasks.js";
import { details, editing } from "./editing.js";

const MOST_TAGS = 60;
const FORMATS = [
  ["html", "HTML, for any browser"],
  ["json", "JSON"],
  ["xbel", "XBEL"],
];

export default function collection(owner, given) {
  const { words = "", tag = "" } = given;
  const path = pathIn(given.folder);
  const here = (changes) => ({ owner: given.owner, words, tag, folder: given.folder, ...changes });
  const [selected, bar, heading, transfer] = [new Set(), h("div", { class: "row small" }), stack(), stack()];
  let [paths, table] = [[], null];

  const reload = () => (selected.clear(), Promise.all([side.load(), listing.load()]));
  const edits = editing(owner, reload, () => paths);

  function drawSide(task) {
    const folders = withParents(records(task, "folders"));
    const [last] = records(task, "last_edit");
    const others = records(task, "owners").filter((one) => one.owner !== owner);
    paths = folders.map((one) => one.path.join("/"));
    show(heading, folderHeading(folders.find((one) => one.key === JSON.stringify(path))));
    const tagLink = (one) =>
      h(
        "a",
        { href: route("bookmarks", here({ tag: one.tag })), class: "badge" },
        `${shortened(one.tag, 30)} ${one.bookmarks}`,
      );
    const tags = records(task, "tags").slice(0, MOST_TAGS);
    return [
      last &&
        h(
          "div",
          { class: "small" },
          button(`Undo: ${last.description}`, () => edits.undo(last), { "data-focus": "undo" }),
        ),
      h(
        "nav",
        { class: "list", "aria-label": "Folders" },
        h("h2", {}, "Folders"),
        link("All", "bookmarks", here({ folder: null, tag: null })),
        folders.map(folderLink),
      ),
      tags.length > 0 && [h("h2", {}, "Tags"), h("div", { class: "row small" }, tags.map(tagLink))],
      others.length > 0 &&
        h(
          "div",
          { class: "list" },
          h("h2", {}, "Other collections"),
          others.map((one) => link(`${one.owner} (${number(one.bookmarks)})`, "bookmarks", { owner: one.owner })),
        ),
    ];
  }

  function folderLink({ path: own, key, bookmarks, note }) {
    const attributes = {
      href: route("bookmarks", here({ folder: key })),
      "aria-current": key === JSON.stringify(path) && "page",
    };
    const element = h(
      "a",
      attributes,
      own.at(-1) || "(no name)",
      " ",
      h("span", { class: "small faint" }, number(bookmarks)),
      note && h("p", { class: "small faint" }, shortened(note, 80)),
    );
    element.style.marginLeft = `${Math.min(own.length - 1, 8) * 12}px`;
    return element;
  }

  function folderHeading(folder) {
    const tagged = tag && [h("span", { class: "badge" }, tag), link("any tag", "bookmarks", here({ tag: null }))];
    if (!folder) return tagged && h("div", { class: "row small" }, tagged);
    const renamed = (to) => go("bookmarks", here({ folder: JSON.stringify(to) }));
    const actions = [
      button("Edit the folder", () => edits.openFolder(path, folder.note, renamed)),
      button("Delete the folder", () => edits.edit("delete_folder", { path })),
    ];
    return [
      h("div", { class: "row small" }, h("h3", {}, path.join(" / ")), tagged, actions),
      folder.note && h("p", { class: "prose" }, folder.note),
    ];
  }

  function drawSelection() {
    const ids = [...selected];
    const choose = (chosen) => {
      selected.clear();
      for (const id of chosen) selected.add(id);
      for (const box of table.querySelectorAll("[data-id]")) box.checked = selected.has(Number(box.dataset.id));
      drawSelection();
    };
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
    const actions = ({ id, kind, href, has_copy }) => [
      Boolean(has_copy) && link("Saved copy", "page", { url: href.split("#")[0], view: "copy" }),
      kind === "bookmark" && button("Edit", () => edits.open({ id })),
      button("×", () => edits.edit("delete_bookmarks", { ids: [id] }), { "aria-label": "Delete", title: "Delete" }),
    ];
    const cells = {
      title: summary,
      tags: ({ tags }) =>
        JSON.parse(tags.endsWith("…") ? "[]" : tags).map((name) => [link(name, "bookmarks", here({ tag: name })), " "]),
      added: ({ added }) => added,
      verdict: ({ verdict }) => verdict && badge(verdict),
    };
    const isNarrowed = words || tag || path.length;
    const empty = isNarrowed ? "None." : "None yet. Export them from your browser, and import the file.";
    const hide = ["id", "href", "note", "has_copy", "kind", "match"];
    const headings = { verdict: "Last fetch" };
    table = named(task, "bookmarks", {
      size: 50,
      cells,
      headings,
      leading,
      actions,
      hide,
      empty,
      drawn: () => attempt(showIcons),
    });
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
      show(transfer, h("pre", { class: "note error", role: "alert" }, error.message));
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
  const listing = view("views/bookmarks", { owner, words, tag, folder: path }, drawListing, {
    notices: false,
    limit: 0,
  });
  const picker = h("input", { type: "file", hidden: true, onchange: importFile });
  const search = form(
    "Search",
    (fields) => go("bookmarks", fields.owner === owner ? here({ words: fields.words }) : fields),
    field("Words of a bookmark, or of its page's text", "words", words, { type: "search" }),
    field("Owner", "owner", owner, { size: "narrow" }),
  );
  const actions = row(
    h("h2", {}, owner === "me" ? "Your bookmarks" : `Bookmarks of ${owner}`),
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
  return h(
    "div",
    { class: "beside" },
    card(null, actions, transfer, search, advice, heading, listing),
    h("aside", { class: "card side" }, side),
  );
}

function summary({ id, kind, title, href, note, match }) {
  if (kind === "separator") return h("hr", { "aria-label": "Separator" });
  return [
    h("p", {}, h("span", { "data-icon": id, class: "icon" }), outward(href, title ?? href)),
    title && h("p", { class: "small faint" }, shortened(href, 120)),
    note && h("p", { class: "small" }, note),
    match && h("p", { class: "small" }, h("mark", {}, match)),
  ];
}

function pathIn(text) {
  try {
    return JSON.parse(text).map(String);
  } catch {
    return [];
  }
}

/** Every folder, also one that only holds others, each after its parent and with the count of all below it. */
function withParents(rows) {
  const top = { children: new Map() };
  for (const { folder_list, bookmarks, note } of rows) {
    let node = top;
    for (const name of JSON.parse(folder_list)) {
      const path = [...(node.path ?? []), name];
      if (!node.children.has(name))
        node.children.set(name, { path, key: JSON.stringify(path), bookmarks: 0, children: new Map() });
      node = node.children.get(name);
      node.bookmarks += bookmarks;
    }
    node.note = note;
  }
  const below = (node) => [...node.children.values()].flatMap((child) => [child, ...below(child)]);
  return below(top);
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const onload = () => resolve(reader.result.split(",")[1] ?? "");
    const reader = Object.assign(new FileReader(), { onload, onerror: () => reject(reader.error) });
    reader.readAsDataURL(file);
  });
}
