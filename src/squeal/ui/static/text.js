import { toast } from "./dom.js";

const WORDS = new Map(
  Object.entries({ url: "URL", dest: "target", id: "ID", md5: "MD5", sql: "SQL", no: "no.", pagerank: "PageRank" }),
);

/** A column's name as people would write it: "Source URL" for source_url. An expression stays as it is. */
export function heading(name) {
  if (!/^\p{Ll}[\p{Ll}\d]*(?:_[\p{Ll}\d]+)*$/u.test(name)) return name;
  const words = name.split("_").map((word) => WORDS.get(word) ?? word);
  return words.join(" ").replace(/^./u, (first) => first.toUpperCase());
}

export async function copy(text) {
  await navigator.clipboard.writeText(text);
  toast("Copied.");
}
