// Elements are built, never parsed from text, so nothing that was fetched can become markup.

import { route } from "./address.js";
import { forScreen } from "./advice.js";

export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** Replaces an element's children. A control that had the focus passes it to the new one with its `data-focus`. */
export function show(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  element.replaceChildren(...present(children));
  if (!focused || focused === element) return;
  const heirs = [...element.querySelectorAll("[data-focus]")];
  const heir = focused.isConnected ? focused : heirs.find((one) => one.dataset.focus === focused.dataset.focus);
  heir?.focus({ preventScroll: true });
}

export const isWebUrl = (value) => typeof value === "string" && /^https?:\/\/[^\s…]+$/.test(value);

/** A link to the page itself, if the URL is of a kind that is safe to open. */
export function outward(url, text, attributes = {}) {
  return isWebUrl(url)
    ? h("a", { href: url, target: "_blank", rel: "noopener noreferrer", ...attributes }, text)
    : text;
}

export function pageLink(url) {
  const open = outward(url, "↗", { class: "out", "aria-label": "Open the page itself", tabindex: -1 });
  return isWebUrl(url) ? [h("a", { href: route("page", { url }) }, url), open] : url;
}

export const link = (text, screen, parameters) => h("a", { href: route(screen, parameters) }, text);
export const card = (title, ...children) => h("section", { class: "card" }, title && h("h2", {}, title), children);
export const stack = (...children) => h("div", { class: "stack" }, children);
export const row = (...children) => h("div", { class: "row" }, children);
export const hint = (...text) => h("p", { class: "faint" }, text);
export const problem = (error) => h("pre", { class: "note error", role: "alert" }, forScreen(error.message));
export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const shortened = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);
export const withCode = (text) => text.split("`").map((part, n) => (n % 2 ? h("code", {}, part) : part));

/** The second click of a double-click does nothing, and what `action` throws is shown. */
export function button(text, action, attributes = {}) {
  const onclick = (event) => event.detail < 2 && attempt(() => action(event));
  return h("button", { type: "button", onclick, ...attributes }, text);
}

export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(error.message, { isError: true });
  }
}

/** Says what has just happened, at the foot of the window, until the next message or screen. */
export function toast(text, { isError = false, actions = [] } = {}) {
  const close = button("×", () => element.remove(), { "aria-label": "Dismiss" });
  const attributes = { id: "toast", class: `row small ${isError ? "error" : ""}`, role: isError ? "alert" : "log" };
  const element = h("div", attributes, h("span", {}, text), actions, close);
  document.querySelector("#toast")?.remove();
  document.body.append(element);
  if (!isError && !actions.length) setTimeout(() => element.remove(), 5000);
}

export function field(label, name, value, { size = "wide", ...attributes } = {}) {
  return h("label", { class: size }, label, h("input", { name, value, spellcheck: "false", ...attributes }));
}

/** `options` are pairs of a value and its text. */
export function select(options, chosen, attributes = {}) {
  const option = ([value, text]) => h("option", { value, selected: String(value) === String(chosen ?? "") }, text);
  return h("select", attributes, options.map(option));
}

export const choice = (label, name, options, chosen) => h("label", {}, label, select(options, chosen, { name }));

export function tick(label, name, checked, attributes = {}) {
  const box = h("input", { type: "checkbox", name, checked: Boolean(checked), ...attributes });
  return h("label", { class: "tick" }, box, label);
}

/** A button that opens a list of actions, which are pairs of a text and a function. */
export function menu(text, actions) {
  const choose = (action) => () => {
    element.open = false;
    element.firstChild.focus();
    return action();
  };
  const onfocusout = (event) => element.contains(event.relatedTarget) || (element.open = false);
  const onkeydown = (event) => event.key === "Escape" && choose(() => {})();
  const keepFocus = (event) => event.preventDefault(); // Safari does not focus a button that is clicked
  const items = actions.map(([name, action]) => button(name, choose(action), { onmousedown: keepFocus }));
  const element = h("details", { class: "menu", onfocusout, onkeydown }, h("summary", {}, text), h("div", {}, items));
  return element;
}

const filledIn = (form) => Object.fromEntries([...new FormData(form)].filter(([, value]) => value));

/** `submit` gets the fields that are filled in. */
export function form(action, submit, ...fields) {
  function onsubmit(event) {
    event.preventDefault();
    attempt(() => submit(filledIn(event.target)));
  }
  return h("form", { class: "row", onsubmit }, fields, h("button", { class: "primary" }, action));
}

/** Asks in a modal window, which stays open with the message if `submit` throws. */
export function dialog(title, action, submit, ...fields) {
  const trouble = stack();
  const confirm = h("button", { class: "primary" }, action);

  async function onsubmit(event) {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit(filledIn(event.target));
      element.close();
    } catch (error) {
      show(trouble, problem(error));
    } finally {
      confirm.disabled = false;
    }
  }

  const buttons = row(
    confirm,
    button("Cancel", () => element.close()),
  );
  const content = h("form", { class: "stack", onsubmit }, h("h2", {}, title), fields, trouble, buttons);
  const element = h("dialog", { "aria-label": title, onclose: () => element.remove() }, content);
  document.body.append(element);
  element.showModal();
}

/** `pages` maps names to objects with a title. `addressOf` is asked again on use, since a screen amends its address. */
export function tabs(label, pages, current, addressOf) {
  function tab([name, { title }]) {
    const point = ({ currentTarget }) => (currentTarget.href = addressOf(name));
    const state = { "aria-current": name === current && "page", "data-focus": `tab ${name}` };
    return h("a", { href: addressOf(name), onfocus: point, onclick: point, ...state }, title);
  }
  return h("nav", { "aria-label": label }, Object.entries(pages).map(tab));
}

/** The name of the tab that is asked for, or else of the first. */
export const chosenTab = (pages, asked) => (Object.hasOwn(pages, asked) ? asked : Object.keys(pages)[0]);

export function facts(pairs) {
  const known = Object.entries(pairs).filter(([, value]) => value != null && value !== false);
  return h(
    "dl",
    { class: "facts" },
    known.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );
}
