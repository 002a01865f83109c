import { card, field, form, h, hint, route, tabs, tick } from "../dom.js";
import { named } from "../table.js";
import { taskView } from "../task.js";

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
  const what = Object.hasOwn(FINDERS, given.what) ? given.what : "similar";
  const { ticks = {}, args = (fields) => fields, ...finder } = FINDERS[what];
  const answer = taskView();

  function submit(fields) {
    history.replaceState(null, "", route("find", { what, ...fields }));
    for (const name of Object.keys(ticks)) fields[name] = Boolean(fields[name]);
    answer.run(what, args(fields), {
      summary: true,
      render: (task) => named(task, task.tables[0].name, { empty: "Nothing was found." }),
    });
  }

  const option = (name) => h("option", { selected: name === given.method }, name);
  const methods = about.methods[what]?.filter((name) => name !== "default");
  const method =
    methods &&
    h(
      "label",
      {},
      "Method",
      h("select", { name: "method" }, h("option", { value: "" }, "default"), methods.map(option)),
    );
  const boxes = Object.entries(ticks).map(([name, label]) => tick(label, name, given[name]));
  return [
    tabs("Finders", FINDERS, what, (name) => route("find", { what: name })),
    card(finder.title, hint(finder.about), form("Find", submit, finder.fields(given), method, boxes), answer.element),
  ];
}
