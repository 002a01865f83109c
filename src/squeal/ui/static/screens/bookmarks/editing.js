// The edits of a collection. After each, a message offers to undo it.

import { perform, records } from "../../api.js";
import { button, dialog, field, h, toast } from "../../dom.js";

const listOf = (text = "") => text.split(",").filter((tag) => tag.trim());
const noteField = (note) => h("label", {}, "Note", h("textarea", { name: "note", rows: 3 }, note));

/** `changed` is called after each edit or undo. `folders()` gives the paths to suggest. */
export function editing(owner, changed, folders = () => []) {
  async function edit(name, args) {
    await perform(`views/${name}`, { owner, ...args });
    const [last] = records(await perform("views/last_edit", { owner }), "last_edit");
    await changed();
    if (last) toast(`You ${last.description}.`, { actions: [button("Undo", () => undo(last))] });
  }

  async function undo({ id, description }) {
    await perform("views/undo_edit", { owner, edit: id });
    await changed();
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
    const [old = { folder, tag_list: "[]" }] = id ? await details(owner, [id]) : [];
    const tags = JSON.parse(old.tag_list);
    function submit({ url, title = "", folder = "", tags: typed = "", note = "" }) {
      const isSame = typed === tags.join(", "); // a tag may have a comma in it
      return edit("save_bookmark", { id, url, title, folder, tags: isSame ? tags : listOf(typed), note });
    }
    dialog(
      id ? "Edit the bookmark" : "Add a bookmark",
      "Save",
      submit,
      field("Address", "url", old.href, { required: true }),
      field("Title", "title", old.title),
      folderField(old.folder),
      field("Tags, with commas between", "tags", tags.join(", ")),
      noteField(old.note),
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

  function openFolder(path, oldNote, renamed) {
    async function submit({ folder = "", note = "" }) {
      await perform("views/save_folder", { owner, path, folder, note });
      renamed(
        folder === path.join("/")
          ? path
          : folder
              .split("/")
              .map((name) => name.trim())
              .filter(Boolean),
      );
    }
    dialog("Edit the folder", "Save", submit, folderField(path.join("/")), noteField(oldNote));
  }

  return { edit, undo, open, tag, move, openFolder };
}

export const details = async (owner, ids) =>
  records(await perform("views/bookmark_details", { owner, ids }), "details");
