// Elements are built, never parsed from text, so nothing that was fetched can become markup.

export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  show(element, children);
  return element;
}

export function show(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
}

export const isWebUrl = (value) => typeof value === "string" && /^https?:\/\/[^\s…]+$/.test(value);

export function route(page, parameters = {}) {
  const given = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  return `#/${page}${given.size ? "?" : ""}${given}`;
}

/** A link to the page itself, if the URL is of a kind that is safe to open. */
export function outward(url, text, attributes = {}) {
  return isWebUrl(url)
    ? h("a", { href: url, target: "_blank", rel: "noopener noreferrer", ...attributes }, text)
    : text;
}

export function pageLink(url) {
  const open = outward(url, "↗", { class: "out", "aria-label": "Open the page itself" });
  return isWebUrl(url) ? [h("a", { href: route("page", { url }) }, url), open] : url;
}

export const card = (title, ...children) => h("section", { class: "card" }, title && h("h2", {}, title), children);
export const button = (text, onclick, attributes = {}) => h("button", { type: "button", onclick, ...attributes }, text);
export const hint = (...text) => h("p", { class: "faint" }, text);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function field(label, name, value, attributes = {}) {
  return h("label", { class: "wide" }, label, h("input", { name, value, spellcheck: "false", ...attributes }));
}

export function tick(label, name, checked) {
  return h("label", { class: "tick" }, h("input", { type: "checkbox", name, checked: Boolean(checked) }), label);
}

/** `submit` gets the fields that are filled in. */
export function form(action, submit, ...fields) {
  function onsubmit(event) {
    event.preventDefault();
    submit(Object.fromEntries([...new FormData(event.target)].filter(([, value]) => value)));
  }
  return h("form", { class: "row", onsubmit }, fields, h("button", { class: "primary" }, action));
}

/** `pages` maps names to objects with a title. */
export function tabs(label, pages, current, addressOf) {
  const tab = ([name, { title }]) =>
    h("a", { href: addressOf(name), "aria-current": name === current && "page" }, title);
  return h("nav", { "aria-label": label }, Object.entries(pages).map(tab));
}

export function facts(pairs) {
  const known = Object.entries(pairs).filter(([, value]) => value != null && value !== false);
  return h(
    "dl",
    { class: "facts" },
    known.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );
}
