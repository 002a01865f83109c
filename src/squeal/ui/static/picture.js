// A page between those that link to it and those that it links to. The server sums them up in a few nodes.

import { route } from "./address.js";
import { counted, h, hint, isWebUrl, number, shortened, show, stack, svg } from "./dom.js";

const STEP = 30;
const BAR = 44;
const STATES = { working: "working", failing: "gone or failing", blocked: "blocked", unseen: "not fetched" };

/** `open` gets a side, "in" or "out", and the start of the URLs of a folder that was clicked. */
export function linkPicture(sources, targets, open) {
  if (!sources.length && !targets.length) return hint("No stored link leads to this page or from it.");
  const element = stack();
  let drawnNarrow = null;

  function fit() {
    const isNarrow = innerWidth < 700;
    if (isNarrow !== drawnNarrow) show(element, drawing(sources, targets, open, (drawnNarrow = isNarrow)));
  }

  fit();
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(element);
  return element;
}

function drawing(sources, targets, open, isNarrow) {
  const key = Object.entries(STATES).map(([state, text]) =>
    h("span", { class: "key" }, h("i", { class: state }), text),
  );
  const sides = [side(sources, "in", open, isNarrow), side(targets, "out", open, isNarrow)];
  const rowsOf = (...lists) => Math.max(...lists.map((nodes) => nodes.length), 1) + 1;
  const draw = (width, rows, ...drawn) =>
    svg(
      "svg",
      { class: "picture", viewBox: `0 0 ${width} ${rows * STEP}`, role: "group", "aria-label": "Link picture" },
      drawn.map(([one, centre]) => one(centre, ((rows + 1) * STEP) / 2)),
    );
  const pictures = isNarrow
    ? [draw(360, rowsOf(sources), [sides[0], 348]), draw(360, rowsOf(targets), [sides[1], 12])]
    : draw(900, rowsOf(sources, targets), [sides[0], 450], [sides[1], 450]);
  return [pictures, h("div", { class: "row small faint" }, key)];
}

function side(nodes, name, open, isNarrow) {
  const direction = name === "in" ? -1 : 1;
  const sum = (key) => nodes.reduce((total, node) => total + node[key], 0);
  const most = Math.max(...nodes.map((node) => node.links));
  const caption = `${counted(sum("links"), "link")} ${name}, ${name === "in" ? "from" : "to"} ${counted(sum("pages"), "page")}`;
  const anchor = direction < 0 ? "end" : "start";

  return (centre, middle) => {
    const edge = centre + direction * (isNarrow ? 50 : 120);
    const mark = (node, n) => {
      const y = middle + (n - (nodes.length - 1) / 2) * STEP;
      const [bend, width] = [(edge + centre) / 2, node.pages > 1 ? BAR : 12];
      const parts = [
        svg("title", {}, describe(node)),
        svg("path", {
          d: `M${edge} ${y}C${bend} ${y} ${bend} ${middle} ${centre} ${middle}`,
          "stroke-width": 1 + 5 * Math.sqrt((node.links - 1) / most),
        }),
        bar(node, direction < 0 ? edge - width : edge, y - 6, width),
        svg(
          "text",
          { x: edge + direction * (width + 8), y: y + 4, "text-anchor": anchor },
          label(node, isNarrow ? 32 : 38),
        ),
      ];
      if (node.kind === "page" && isWebUrl(node.url))
        return svg("a", { href: route("page", { url: node.url }) }, parts);
      const choose = () => open(name, node.url ?? "");
      const onkeydown = (event) => event.key === "Enter" && choose();
      return svg("g", { role: "button", tabindex: 0, onclick: choose, onkeydown }, parts);
    };
    return [
      svg(
        "text",
        { x: edge, y: 16, "text-anchor": anchor, class: "faint" },
        caption + (sum("failing") ? `, ${number(sum("failing"))} failing` : ""),
      ),
      nodes.map(mark),
      svg("circle", { cx: centre, cy: middle, r: 9 }),
    ];
  };
}

function label({ kind, label, pages }, most) {
  if (kind === "page") return shortened(label, most);
  if (kind === "others") return counted(pages, "other page");
  const end = [...label].length > most - 6 ? `…${[...label].slice(7 - most).join("")}` : label;
  return `${end} (${number(pages)})`;
}

function describe(node) {
  const states = Object.keys(STATES).filter((state) => node[state]);
  const parts = states.map((state) => (node.pages > 1 ? `${number(node[state])} ${STATES[state]}` : STATES[state]));
  return `${node.url ?? "Other pages"}: ${counted(node.links, "link")}; ${parts.join(", ")}`;
}

/** A share of the bar for each state. Even one failing page in thousands can be seen. */
function bar(node, x, y, width) {
  const shares = Object.keys(STATES)
    .filter((state) => node[state])
    .map((state) => [state, Math.max(node[state] / node.pages, 0.1)]);
  const whole = shares.reduce((total, [, share]) => total + share, 0);
  return shares.map(([state, share]) => {
    const part = svg("rect", {
      class: state,
      x,
      y,
      width: (width * share) / whole,
      height: 12,
      rx: node.pages > 1 ? 1 : 6,
    });
    x += (width * share) / whole;
    return part;
  });
}
