// The edits of a collection. After each, a message offers to undo it.

import { perform, records } from "../../api.js";
import { button, dialog, field, h, hint, row, show, tick, toast } from "../../dom.js";

const MARKS = { unread: "Unread", private: "Private: kept from outside helpers" };
const WILL_FETCH = "The page is fetched, for its title and a copy.";
const TITLE_WAIT_MS = 4000; // a slow site must not hold up saving

export const marksIn = (flags) => Object.keys(MARKS).filter((mark) => flags.includes(mark));
const listOf = (text = "") => text.split(",").filter((tag) => tag.trim());
const noteField = (note) => h("label", {}, "Note", h("textarea", { name: "note", rows: 3 }, note));

addEventListener("keydown", (event) => {
  const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey;
  const isTyping = event.target.closest?.("input:not([type=checkbox]), textarea, dialog");
  if (isUndo && !isTyping) document.querySelector("#toast [data-undo]")?.click();
});

/** `changed` is called after each edit or undo. `folders()` gives the paths to suggest. */
export function editing(owner, changed, folders = () => []) {
  /** `done` and `undone` take the place of `changed`. */
  async function edit(name, args, { done = changed, undone = changed } = {}) {
    const task = await perform(`views/${name}`, { owner, ...args });
    const [made] = records(task, "edit");
    if (!made) return toast("Nothing was changed.");
    await done(task);
    const attributes = { "data-undo": true, title: "Ctrl+Z", "aria-keyshortcuts": "Control+Z Meta+Z" };
    toast(`You ${made.description}.`, { actions: [button("Undo", () => undo(made, undone), attributes)] });
  }

  async function undo({ id, description }, undone = changed) {
    await perform("views/undo_edit", { owner, edit: id });
    await undone();
    toast(`Undone: ${description}.`);
  }

  const folderField = (value) => [
    field("Folder, such as Food/Bread", "folder", value, { list: "folders" }),
    h(
      "datalist",
      { id: "folders" },
      folders().map((value) => h("option", { value })),
    ),
  ];

  /** Adds a bookmark, or edits the one with this id. */
  async function open({ id, folder }) {
    const [old = { folder, tag_list: "[]", flags: "" }] = id ? await details(owner, [id]) : [];
    const tags = JSON.parse(old.tag_list);
    const [titleField, about] = [field("Title", "title", old.title), hint(WILL_FETCH)];
    let pageTitle = null;

    async function lookUp({ target }) {
      const url = target.value;
      // What is no web page, or cannot be reached, may be saved all the same.
      const task = await perform("views/new_bookmark", { owner, url }).catch(() => null);
      if (url !== target.value) return "";
      const [page] = task ? records(task, "page") : [];
      const known = task ? records(task, "folders").map((one) => one.folder || "the top folder") : [];
      show(about, known.length ? `You have this page already, in ${known.join(", ")}.` : WILL_FETCH);
      return (titleField.control.placeholder = (page?.verdict === "ok" && page.title) || "");
    }

    async function submit({ url, title, folder = "", tags: typed = "", note = "", ...ticked }) {
      const isSame = typed === tags.join(", "); // a tag may have a comma in it
      title ??= (await Promise.race([pageTitle, new Promise((resolve) => setTimeout(resolve, TITLE_WAIT_MS))])) ?? "";
      const marks = Object.keys(ticked);
      return edit("save_bookmark", { id, url, title, folder, tags: isSame ? tags : listOf(typed), note, marks });
    }

    dialog(
      id ? "Edit the bookmark" : "Add a bookmark",
      "Save",
      submit,
      field("Address", "url", old.href, { required: true, onchange: !id && ((event) => (pageTitle = lookUp(event))) }),
      titleField,
      folderField(old.folder),
      field("Tags, with commas between", "tags", tags.join(", ")),
      noteField(old.note),
      row(Object.entries(MARKS).map(([mark, text]) => tick(text, mark, old.flags.includes(mark)))),
      !id && about,
    );
  }

  function tag(ids) {
    const submit = ({ add, remove }) => edit("tag_bookmarks", { ids, add: listOf(add), remove: listOf(remove) });
    dialog(
      "Change tags",
      "Apply",
      submit,
      field("Add these, with commas between", "add"),
      field("Remove these", "remove"),
    );
  }

  const move = (ids) =>
    dialog("Move", "Move", ({ folder = "" }) => edit("move_bookmarks", { ids, folder }), folderField(""));

  /** `visit(path)` shows a folder. */
  function openFolder(path, oldNote, visit) {
    const done = (task) => visit(records(task, "path").map((one) => one.name));
    const submit = ({ folder = "", note = "" }) =>
      edit("save_folder", { path, folder, note }, { done, undone: () => visit(path) });
    dialog("Edit the folder", "Save", submit, folderField(path.join("/")), noteField(oldNote));
  }

  const deleteFolder = (path, visit) =>
    edit("delete_folder", { path }, { done: () => visit(path.slice(0, -1)), undone: () => visit(path) });

  return { edit, undo, open, tag, move, openFolder, deleteFolder };
}

export const details = async (owner, ids) =>
  records(await perform("views/bookmark_details", { owner, ids }), "details");
