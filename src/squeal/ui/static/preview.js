// A stored page in a sandboxed frame, where no script runs and no request can be made.

import { records } from "./api.js";
import { button, counted, h, hint, stack } from "./dom.js";
import { taskView, view } from "./tasks.js";

const NUMBER = "data-squeal";
const MARKS = `
  [${NUMBER}] { cursor: crosshair !important; }
  [data-squeal-at] { outline: 2px solid #e8590c !important; outline-offset: -1px !important; }
  [data-squeal-picked] { background: #0f766e38 !important; box-shadow: inset 0 0 0 1px #0f766e !important; }`;
const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, PageDown: 10, PageUp: -10 };

/** With `picked`, which gets the number of an element, the user can click or key their way to one. */
export function preview(url, { version, picked } = {}) {
  const files = taskView({ key: "files", ended: () => shown.load(), render: () => null, notices: false });
  let [frame, marked] = [null, []];

  function render(task) {
    const [{ html, is_html, missing_files }] = records(task, "preview");
    // The same origin lets this script reach into the frame. Without allow-scripts, nothing in there can reach out.
    frame = h("iframe", { sandbox: "allow-same-origin", title: "The stored page", class: "preview", srcdoc: html });
    frame.addEventListener("load", () => {
      frame.contentDocument.addEventListener("click", (event) => event.preventDefault(), true);
      if (picked && is_html) offerElements(frame.contentDocument, picked);
      mark(marked);
    });
    const fetchFiles = button("Fetch its styles and pictures", () => files.start("views/fetch_files", { url }));
    const lacking = missing_files > 0 && [hint(`Shown without ${counted(missing_files, "file")}.`), fetchFiles];
    const unfit =
      picked &&
      !is_html &&
      h("p", { class: "note" }, "Only an HTML page has parts to click. This is the text of another kind of file.");
    return [unfit, frame, lacking && h("div", { class: "row small" }, lacking)];
  }

  /** Tints the elements with these numbers. */
  function mark(numbers) {
    const wanted = new Set((marked = numbers));
    for (const element of frame?.contentDocument?.querySelectorAll(`[${NUMBER}]`) ?? []) {
      element.toggleAttribute("data-squeal-picked", wanted.has(element.getAttribute(NUMBER)));
    }
  }

  const shown = view("views/preview", { url, version, living: !picked }, render, { clip: 100_000_000 });
  return Object.assign(stack(shown, files.element), { mark });
}

function offerElements(page, picked) {
  const own = (event) => event.target.closest?.(`[${NUMBER}]`);
  const hasWords = (element) =>
    [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  const pick = (element) => element && picked(Number(element.getAttribute(NUMBER)));
  let at = null;

  function point(element) {
    at?.removeAttribute("data-squeal-at");
    (at = element)?.setAttribute("data-squeal-at", "");
  }

  function onkeydown(event) {
    if (event.key === "Enter") pick(at);
    else if (event.key in STEPS) {
      const all = [...page.body.querySelectorAll(`[${NUMBER}]`)];
      const offered = all.filter((one) => (one.localName === "img" || hasWords(one)) && one.checkVisibility());
      point(offered[Math.max(0, Math.min(offered.length - 1, offered.indexOf(at) + STEPS[event.key]))]);
      at?.scrollIntoView({ block: "nearest" });
    } else return;
    event.preventDefault();
  }

  page.head.append(h("style", {}, MARKS));
  for (const control of page.querySelectorAll(
    "input, button, select, textarea, summary, [tabindex], [contenteditable]",
  )) {
    control.tabIndex = -1;
  }
  page.addEventListener("mousemove", (event) => point(own(event)));
  page.addEventListener("click", (event) => event.detail < 2 && pick(own(event)));
  page.addEventListener("keydown", onkeydown);
}
