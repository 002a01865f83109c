// A page between those that link to it and those that it links to.

import { h, hint, isWebUrl, route, svg } from "./dom.js";

const MOST = 12; // on each side
const STEP = 26;
const [WIDTH, MARGIN, LABEL] = innerWidth < 700 ? [380, 130, 17] : [900, 250, 34];

export function neighbourhood(url, linksIn, linksOut, totals) {
  const sources = nodes(
    url,
    linksIn.map((link) => ({ url: link.source_url, label: link.title, verdict: "ok", region: link.region })),
  );
  const targets = nodes(
    url,
    linksOut.map((link) => ({ url: link.dest_url, label: link.anchor, verdict: link.verdict, region: link.region })),
  );
  if (!sources.length && !targets.length) return hint("No stored link leads to this page or from it.");
  const mutual = new Set(sources.filter((one) => targets.some((other) => other.url === one.url)).map((one) => one.url));
  const height = (Math.min(MOST, Math.max(sources.length, targets.length)) + 2) * STEP;
  const middle = (height + STEP) / 2;

  function side(all, x, direction, caption) {
    const drawn = all.slice(0, MOST);
    const textAt = { x: x + 10 * direction, "text-anchor": direction < 0 ? "end" : "start" };
    const marks = drawn.map((node, n) => {
      const y = middle + (n - (drawn.length - 1) / 2) * STEP;
      const bend = (x + WIDTH / 2) / 2;
      const state = node.verdict === "gone" ? "gone" : node.verdict ? "" : "unseen";
      return svg(
        "a",
        { href: route("page", { url: node.url }), class: `${state} ${mutual.has(node.url) ? "mutual" : ""}` },
        svg("title", {}, node.url),
        svg("path", { d: `M${x} ${y} C${bend} ${y} ${bend} ${middle} ${WIDTH / 2} ${middle}` }),
        svg("circle", { cx: x, cy: y, r: 4.5 }),
        svg("text", { ...textAt, y: y + 4 }, shortened(node.label || node.url.replace(/^https?:\/\//, ""))),
      );
    });
    return [svg("text", { ...textAt, y: 16, class: "faint" }, caption), marks];
  }

  const picture = svg(
    "svg",
    { class: "graph", viewBox: `0 0 ${WIDTH} ${height}`, role: "group", "aria-label": "Link neighbourhood" },
    side(sources, MARGIN, -1, `${totals.in} in`),
    side(targets, WIDTH - MARGIN, 1, `${totals.out} out`),
    svg("circle", { cx: WIDTH / 2, cy: middle, r: 10 }),
  );
  const key = "Coloured lines go both ways. Hollow pages are not stored, and red ones are gone.";
  return [picture, h("p", { class: "faint small" }, key)];
}

/** Each page once, with the links of the main content first. */
function nodes(own, links) {
  const ordered = links
    .filter((link) => isWebUrl(link.url) && link.url !== own)
    .sort((a, b) => (b.region === "main") - (a.region === "main"));
  return ordered.filter((link, n) => ordered.findIndex((other) => other.url === link.url) === n);
}

const shortened = (text) => ([...text].length > LABEL ? [...text].slice(0, LABEL - 1).join("") + "…" : text);
