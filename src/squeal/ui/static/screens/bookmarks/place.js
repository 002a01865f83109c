// An edit draws its table again. Whoever is working down the rows must not be sent back to the first.

const CONTROLS = "a, button, input";
const nameOf = (control) => control.ariaLabel ?? control.textContent;

/** Call `keep` before the table in `element` is replaced, and `restore` when the new rows are there. */
export function placeIn(element) {
  let [last, kept] = [null, null];
  const scroller = () => element.querySelector(".scroll");

  element.addEventListener("focusin", ({ target }) => {
    last = { row: target.closest("tbody tr")?.sectionRowIndex, name: nameOf(target) };
  });

  function keep() {
    kept ??= { top: scroller()?.scrollTop ?? 0 };
    element.style.minHeight = `${element.offsetHeight}px`;
  }

  function restore() {
    if (!kept) return;
    scroller()?.scrollTo(kept);
    kept = element.style.minHeight = null;
    const dialog = document.querySelector("dialog[open]");
    if (dialog) dialog.addEventListener("close", refocus);
    else refocus();
  }

  function refocus() {
    if (!last || document.activeElement !== document.body) return;
    const rows = element.querySelectorAll("tbody tr");
    const controls = [...(rows[Math.min(last.row, rows.length - 1)]?.querySelectorAll(CONTROLS) ?? [])];
    const harmless = controls.find((one) => one.matches("a, input")) ?? scroller();
    (controls.find((one) => nameOf(one) === last.name) ?? harmless)?.focus({ preventScroll: true });
  }

  return { keep, restore };
}
