// A column of numbers against another column: bars for names, and a line for numbers or dates.

import { h, hint, number, problem, select, shortened, show, stack, svg } from "./dom.js";
import { heading } from "./text.js";

const MOST = { bars: 30, line: 5000 }; // rows
const DATE = /^\d{4}-\d\d(?:-\d\d(?:[ T]\d\d:\d\d.*)?)?$/;
const brief = (value) => value.toLocaleString("en", { maximumSignificantDigits: 6 });

/** `chosen` has the names of the axes, if the user chose any, and `fetchRows` gets rows of the table as it is arranged. */
export function chart({ columns, numeric, rows, total }, offered, chosen, change, fetchRows) {
  const numbers = offered.filter((name) => numeric[columns.indexOf(name)]);
  if (!numbers.length) return hint("A chart needs a column of numbers. Group by a column to count its values.");
  const x = offered.includes(chosen.x) ? chosen.x : (offered.find((name) => !numbers.includes(name)) ?? offered[0]);
  const y = numbers.includes(chosen.y) ? chosen.y : (numbers.find((name) => name !== x) ?? x);
  const [across, up] = [columns.indexOf(x), columns.indexOf(y)];
  const known = rows.map((one) => one[across]).filter((value) => value !== null);
  const isDates = known.length > 0 && known.every((value) => DATE.test(value));
  const kind = total > 2 && x !== y && (isDates || numeric[across]) ? "line" : "bars";
  const axis = (label, name, names, value) =>
    h(
      "label",
      { class: "tick" },
      label,
      select(
        names.map((one) => [one, heading(one)]),
        value,
        {
          "data-focus": name,
          onchange: ({ target }) => change({ [name]: target.value }),
        },
      ),
    );
  const picture = stack();

  function draw(found) {
    const points = found.rows
      .map((one) => ({ x: one[across], y: Number(one[up] ?? NaN) }))
      .filter((one) => Number.isFinite(one.y));
    const width = Math.max(picture.parentElement.clientWidth, 280);
    const [height, marks] = kind === "line" ? line(points, width, isDates) : bars(points, width);
    const label = `${heading(y)} by ${heading(x)}`;
    show(
      picture,
      svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label }, marks),
      total > MOST[kind] &&
        hint(`The first ${number(MOST[kind])} of ${number(total)} rows. Sort or filter to choose which.`),
      points.length < found.rows.length &&
        hint(`Rows without a number are left out: ${number(found.rows.length - points.length)}.`),
    );
  }

  /** It is drawn again for each width, since scaling it would scale its text too. */
  function follow(found) {
    draw(found);
    new ResizeObserver(() => picture.isConnected && draw(found)).observe(axes);
  }

  const drawn = fetchRows(0, MOST[kind]).then(follow, (error) => show(picture, problem(error)));
  const axes = h("div", { class: "row small" }, axis("Show", "y", numbers, y), axis("by", "x", offered, x));
  return Object.assign(stack(axes, picture), { drawn });
}

function scale(values, from, to) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return Object.assign((value) => from + ((value - least) / (most - least || 1)) * (to - from), { least, most });
}

function bars(points, width) {
  const [step, left] = [22, Math.min(260, width * 0.38)];
  const at = scale([0, ...points.map((point) => point.y)], left, width - 70);
  const bar = ({ x, y }, n) => {
    const [start, end] = [at(Math.min(0, y)), at(Math.max(0, y))];
    return svg(
      "g",
      { transform: `translate(0 ${n * step})` },
      svg("title", {}, `${x}: ${y}`),
      svg("text", { x: left - 8, y: 15, "text-anchor": "end" }, shortened(String(x), Math.floor(left / 7.2))),
      svg("rect", { x: start, y: 3, width: Math.max(end - start, 1), height: step - 6, rx: 2 }),
      svg("text", { x: end + 6, y: 15, class: "faint" }, brief(y)),
    );
  };
  return [points.length * step, points.map(bar)];
}

function line(given, width, isDates) {
  const [height, left, bottom] = [260, 64, 236];
  const place = (x) =>
    isDates ? Date.parse(String(x).replace(" ", "T") + (/ [\d:.]+$/.test(x) ? "Z" : "")) : Number(x ?? NaN);
  const placed = given.map((point) => ({ ...point, at: place(point.x) })).filter((point) => Number.isFinite(point.at));
  const points = placed.toSorted((a, b) => a.at - b.at);
  if (!points.length) return [0, []];
  const across = scale(
    points.map((point) => point.at),
    left,
    width - 12,
  );
  const up = scale([0, ...points.map((point) => point.y)], bottom, 12);
  const rule = (value) => [
    svg("path", { class: "rule", d: `M${left} ${up(value)}H${width - 12}` }),
    svg("text", { x: left - 8, y: up(value) + 4, "text-anchor": "end", class: "faint" }, brief(value)),
  ];
  const end = ({ x, at }, anchor) =>
    svg("text", { x: across(at), y: height - 6, "text-anchor": anchor, class: "faint" }, String(x));
  const dot = ({ x, y, at }) => svg("circle", { cx: across(at), cy: up(y), r: 2.5 }, svg("title", {}, `${x}: ${y}`));
  const isSeries = new Set(points.map((point) => point.at)).size === points.length; // or a line would only zigzag
  const path = svg("path", { class: "series", d: `M${points.map(({ at, y }) => `${across(at)} ${up(y)}`).join("L")}` });
  const rules = [up.least, (up.least + up.most) / 2, up.most].map(rule);
  return [
    height,
    [
      rules,
      isSeries && path,
      (!isSeries || points.length < 200) && points.map(dot),
      end(points[0], "start"),
      end(points.at(-1), "end"),
    ],
  ];
}
