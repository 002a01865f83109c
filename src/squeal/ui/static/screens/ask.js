import { card, field, form, h, hint, link, outward, stack } from "../dom.js";
import { named } from "../table.js";
import { taskView } from "../tasks.js";

const LIMIT = 20;

export default function ask(given) {
  const cells = {
    text: ({ url, heading, text, words }) =>
      h(
        "div",
        { class: "passage" },
        h("h3", {}, outward(url, heading ?? url)),
        h("p", { class: "small" }, link(url, "page", { url: url.split("#")[0], view: "copy" })),
        h("p", {}, marked(text, words)),
      ),
  };
  const empty = ["Nothing stored answers that. ", link("Crawl a site", "site"), " to ask about it."];
  const render = (task) => named(task, "ask", { cells, hide: ["url", "heading", "words", "score"], empty });
  const answer = taskView({ render });

  function submit({ question, site, folder }) {
    const args = { question, site: site?.trim().split(/\s+/), folder: folder && [folder], limit: LIMIT };
    return answer.start("ask", args, { address: { question, site, folder } });
  }

  const fields = [
    field("Question", "question", given.question, {
      required: true,
      size: "widest",
      placeholder: "How do I restore a backup?",
    }),
    field("Only on this site", "site", given.site, { size: "narrow" }),
    field("Only this bookmark folder", "folder", given.folder, { size: "narrow" }),
  ];
  const about = hint("The passages of your stored pages that best answer a question. No text is generated.");
  return card("Ask", about, form("Ask", submit, fields), stack(answer.element));
}

/** `words` are those of the question, as the passage spells them. */
function marked(text, words) {
  const wanted = new Set(words.toLowerCase().split(/,\s*/));
  return text
    .split(/([\p{L}\p{N}_]+)/u)
    .map((part, n) => (n % 2 && wanted.has(part.toLowerCase()) ? h("mark", {}, part) : part));
}
