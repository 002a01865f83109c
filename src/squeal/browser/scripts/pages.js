// A "Next" button replaces a list's rows. The earlier rows are kept, and put back before the page is read.

const SAYS_NEXT =
  /^(next( page)?|weiter|nächste( seite)?|(page )?suivante?|siguiente|próxim[ao]|successiv[ao]|volgende|nästa|næste|neste|następna|další|далее|вперёд|вперед|下一页|下一頁|次へ|다음)?[\s›»>→❯]*$/;
const SLIDES = ':is([class*="carousel" i], [class*="slide" i], [class*="swiper" i], [class*="calendar" i]) *';

function nextButton() {
  const saysNext = (element) => {
    const labels = [element.innerText || element.value, element.getAttribute("aria-label"), element.title];
    const words = labels.map((label) =>
      String(label ?? "")
        .trim()
        .toLowerCase()
        .replace(/^go to (the )?/, ""),
    );
    return words.some((label) => label && label !== "»" && SAYS_NEXT.test(label)); // » alone may lead to the last page
  };
  const isOn = (element) => canBePressed(element) && !element.closest(".disabled");
  return select(PRESSABLE).findLast(
    (each) => saysNext(each) && !leadsAway(each) && !each.matches(SLIDES) && isOn(each),
  );
}

const keptRows = new Map(); // by their text
let bodyBefore; // a copy, from just before the button was pressed
let listPath; // the places of the list and of its ancestors among their siblings

const rowText = (row) => row.textContent.replace(/\s+/g, " ").trim();
const elementAt = (root, path) => path.reduce((parent, place) => parent?.children[place], root);

const hasNext = () => Boolean(nextButton());

// Returns whether there was a button.
function pressNext() {
  const button = nextButton();
  if (!button) return false;
  bodyBefore = document.implementation.createHTMLDocument("").importNode(document.body, true);
  button.click();
  return true;
}

// The children of a list in the copy that are no longer in that list in the page.
function goneRows(path) {
  const present = new Set([...(elementAt(document.body, path)?.children ?? [])].map(rowText));
  return [...(elementAt(bodyBefore, path)?.children ?? [])].filter((row) => rowText(row) && !present.has(rowText(row)));
}

// The list has lost the most text, not counting its largest child's: an ancestor of the list loses nearly all in one.
function findList() {
  let best = { lost: 0 };
  const visit = (path) => {
    const gone = goneRows(path);
    const lengths = gone.filter((row) => row.localName === gone.at(-1).localName).map((row) => rowText(row).length);
    const lost = lengths.reduce((sum, length) => sum + length, 0) - Math.max(0, ...lengths);
    if (lost > best.lost && elementAt(document.body, path)) best = { lost, path };
    for (const row of gone) visit([...path, [...row.parentElement.children].indexOf(row)]);
  };
  visit([]);
  return best.path;
}

// Returns whether the button replaced the rows with some that have not been seen.
function keepReplacedRows() {
  if (!(listPath ??= findList())) return false;
  const gone = goneRows(listPath);
  for (const row of gone) keptRows.set(rowText(row), row);
  const before = new Set([...(elementAt(bodyBefore, listPath)?.children ?? [])].map(rowText));
  const present = [...(elementAt(document.body, listPath)?.children ?? [])].map(rowText);
  return gone.length > 0 && present.some((text) => text && !before.has(text) && !keptRows.has(text));
}

// They go before the last page's rows, but after those that every page has, such as a table's headings.
function restoreRows() {
  const list = listPath && elementAt(document.body, listPath);
  if (!list) return;
  for (const row of [...list.children]) if (keptRows.has(rowText(row))) row.remove(); // the last page led to the first
  const first = [...list.children].find((row) => !isHeading(row)) ?? null;
  for (const row of keptRows.values()) list.insertBefore(document.importNode(row, true), first);
}

const isHeading = (row) => row.matches("caption, thead, h1, h2, tr:has(> th):not(:has(> td))");
