// The ways into a collection: its folders, tags and marks, and the collections of others.

import { route } from "../../address.js";
import { records } from "../../api.js";
import { h, link, number, shortened } from "../../dom.js";

const MOST_FOLDERS = 25; // unless the top has more, or the way to the chosen one
const FIRST_TAGS = 40;

/** Every folder, also one that only holds others, each after its parent and with the count of all below it. */
export function foldersOf(task) {
  const top = { path: [], children: new Map() };
  for (const { folder_list, bookmarks, note } of records(task, "folders")) {
    let node = top;
    for (const name of JSON.parse(folder_list)) {
      const path = [...node.path, name];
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

/** `here(changes)` gives the parameters of the present address, changed. */
export function ways(task, folders, { owner, path, here }) {
  const choice = (text, count, changes) =>
    h("a", { href: route("bookmarks", here(changes)), class: "badge" }, `${shortened(text, 30)} ${number(count)}`);
  const marks = records(task, "marks").map(({ mark, bookmarks }) => choice(mark, bookmarks, { mark }));
  const tags = records(task, "tags").map(({ tag, bookmarks }) => choice(tag, bookmarks, { tag }));
  const [first, rest] = [tags.slice(0, FIRST_TAGS), tags.slice(FIRST_TAGS)];
  const others = records(task, "owners").filter((one) => one.owner !== owner);
  const badges = (links) => h("div", { class: "row small" }, links);
  return [
    h(
      "nav",
      { class: "list", "aria-label": "Folders" },
      h("h2", {}, "Folders"),
      link("All", "bookmarks", here({ folder: null, tag: null, mark: null })),
      folderLinks(folders, path, here),
    ),
    marks.length > 0 && [h("h2", {}, "Marked"), badges(marks)],
    first.length > 0 && [h("h2", {}, "Tags"), badges(first)],
    rest.length > 0 && h("details", {}, h("summary", {}, `${number(rest.length)} more`), badges(rest)),
    others.length > 0 &&
      h(
        "div",
        { class: "list" },
        h("h2", {}, "Other collections"),
        others.map((one) => link(`${one.owner} (${number(one.bookmarks)})`, "bookmarks", { owner: one.owner })),
      ),
  ];
}

/** As many levels as there is room for, and what is in the chosen folder and in each above it. */
function folderLinks(folders, chosen, here) {
  const tooDeep = folders.map((one) => one.path.length).sort((a, b) => a - b)[MOST_FOLDERS] ?? Infinity;
  const isOpen = (path) => path.length + 1 < tooDeep || path.every((name, n) => name === chosen[n]);
  return folders
    .filter(({ path }) => isOpen(path.slice(0, -1)))
    .map(({ path, key, bookmarks, note, children }) => {
      const element = h(
        "a",
        { href: route("bookmarks", here({ folder: key })), "aria-current": key === JSON.stringify(chosen) && "page" },
        path.at(-1) || "(no name)",
        " ",
        h("span", { class: "small faint" }, number(bookmarks)),
        children.size > 0 && !isOpen(path) && h("span", { role: "img", "aria-label": "with folders" }, " ▸"),
        note && h("p", { class: "small faint" }, shortened(note, 80)),
      );
      element.style.marginLeft = `${Math.min(path.length - 1, 8) * 12}px`;
      return element;
    });
}
