import { route } from "../address.js";
import { card, choice, chosenTab, field, form, hint, tabs, tick } from "../dom.js";
import { named } from "../table.js";
import { taskView } from "../tasks.js";

const required = { required: true };

const FINDERS = {
  similar: {
    title: "Similar pages",
    about: "Pages that are cited beside these, or that read like them.",
    fields: (given) => [
      field("One or more URLs", "urls", given.urls, required),
      field("Only with these words", "keyword", given.keyword),
    ],
    ticks: { other_sites: "Other sites only", link_back: "Linking back", by_host: "By host" },
    args: (fields) => ({ ...fields, urls: fields.urls.trim().split(/\s+/), limit: 30 }),
  },
  homepage: {
    title: "Home page",
    about: "The home page of a person or an organisation.",
    fields: (given) => [
      field("Name", "name", given.name, required),
      field("Hint, such as a place or a subject", "hint", given.hint),
    ],
  },
  moved: {
    title: "Moved page",
    about: "Where a page that no longer works lives now.",
    fields: (given) => [field("Old URL", "url", given.url, required), field("Words of its title", "hint", given.hint)],
  },
  search: {
    title: "Search",
    about: "Pages with all these words, from the store and the helpers.",
    fields: (given) => [field("Words", "words", given.words, required)],
  },
};

export default function find(given, about) {
  const what = chosenTab(FINDERS, given.what);
  const { ticks = {}, args = (fields) => fields, ...finder } = FINDERS[what];
  const render = (task) => named(task, task.tables[0].name, { empty: "Nothing was found." });
  const answer = taskView({ summary: true, render });

  function submit(fields) {
    const cleared = Object.fromEntries([...entry.elements].map(({ name }) => [name, null]));
    const ticked = Object.fromEntries(Object.keys(ticks).map((name) => [name, Boolean(fields[name])]));
    return answer.start(what, args({ ...fields, ...ticked }), { address: { ...cleared, what, ...fields } });
  }

  const methods = about.methods[what]?.filter((name) => name !== "default").map((name) => [name, name]);
  const method = methods && choice("Method", "method", [["", "default"], ...methods], given.method);
  const boxes = Object.entries(ticks).map(([name, label]) => tick(label, name, given[name]));
  const entry = form("Find", submit, finder.fields(given), method, boxes);
  return [
    tabs("Finders", FINDERS, what, (name) => route("find", { what: name })),
    card(finder.title, hint(finder.about), entry, answer.element),
  ];
}
