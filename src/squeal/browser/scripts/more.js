// Asks a page for more of its list: by its button if it has one, and otherwise by scrolling to the end.

const PRESSABLE = 'button, a, [role="button"], input[type="button"], input[type="submit"], [onclick]';
const MAX_LABEL = 50; // characters
const MAX_DROPPED = 8; // pieces of text; a button, a counter and a clock may well go or change
// The words of a button that adds to a list. "Read more" and "Learn more" lead elsewhere.
const ADDS_MORE = [
  /\b(load|show|view|see|display|fetch)( \S+){0,2} (more|older|next)\b/,
  /^(more|older) (results|items|posts|stories|articles|products|comments|entries|news|reviews)\b/,
  /\b(mehr|weitere)( \S+)? (laden|anzeigen|zeigen)\b/,
  /\b(voir|afficher|charger) (plus|davantage|la suite)\b|^plus de résultats/,
  /\b(cargar|mostrar|ver|carregar) (más|mais)/,
  /\b(carica|mostra|vedi) (altr[oie]|di più)/,
  /\bmeer (laden|tonen|weergeven)\b|\b(laad|toon) meer\b/,
  /\b(visa|ladda|vis|indlæs|last) (fler|flere|mer|mere)\b/,
  /(pokaż|załaduj|wczytaj) więcej|(načíst|zobrazit) (další|více)|daha fazla (göster|yükle)/,
  /(показать|загрузить) (ещ[её]|больше)|(показати|завантажити) (ще|більше)/,
  /(加载|加載|載入|查看|显示|顯示)更多|もっと(見る|みる|読み込む)|さらに(表示|読み込む)|더 ?보기|(تحميل|عرض) المزيد/,
];

// The button inside a web component gets its words through a slot.
function slottedText(element) {
  const nodes = [...element.querySelectorAll("slot")].flatMap((slot) => slot.assignedNodes({ flatten: true }));
  return nodes.map((node) => node.textContent).join(" ");
}

function saysMore(element) {
  const text = `${element.innerText ?? ""} ${slottedText(element)}`.trim();
  const words = text || element.value || element.getAttribute("aria-label") || "";
  const label = String(words).replace(/\s+/g, " ").trim().toLowerCase();
  return label.length <= MAX_LABEL && ADDS_MORE.some((pattern) => pattern.test(label));
}

function leadsAway(element) {
  const target = element.closest("a[href]")?.getAttribute("href").trim();
  return Boolean(target) && !/^(#(?![/!].)|javascript:)/i.test(target);
}

function canBePressed(element) {
  return isShown(element) && !element.matches(':disabled, [aria-disabled="true"]');
}

// The last is taken, since a list's button comes after those of the filters beside it and of the items in it.
function moreButton(selector) {
  const buttons = selector ? select(selector) : select(PRESSABLE).filter((each) => saysMore(each) && !leadsAway(each));
  return buttons.findLast(canBePressed);
}

function hasMore(selector) {
  return Boolean(moreButton(selector));
}

function scrollers() {
  const scrolls = (each) => each.scrollHeight > each.clientHeight && /auto|scroll/.test(getComputedStyle(each).overflowY);
  return [document.scrollingElement, ...select("body, body *, :host *").filter(scrolls)].filter(Boolean);
}

const nextFrame = () => new Promise((resolve) => (requestAnimationFrame(resolve), nativeSetTimeout(resolve, 200)));

// Goes to the end a screen at a time, so that whatever waits to come into view is seen, even above a tall footer.
async function scrollToEnd() {
  const all = scrollers();
  const scrollAll = async (screensLeft) => {
    for (const each of all) {
      each.scrollTo({ top: each.scrollHeight - each.clientHeight * (1 + screensLeft), behavior: "instant" });
    }
    await nextFrame();
    await nextFrame();
  };
  const count = () => select("*").length;
  const before = count();
  for (let screensLeft = 3; screensLeft >= 0 && count() <= before; screensLeft--) await scrollAll(screensLeft);
}

function texts() {
  const found = new Set();
  for (const root of roots()) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) found.add(walker.currentNode.data.trim());
  }
  return found;
}

let firstTexts; // those from before the page was asked for more

// Some lists keep only the rows that are in view, and some buttons replace the list.
function hasDroppedText() {
  const present = texts();
  const dropped = [...(firstTexts ?? [])].filter((text) => !present.has(text));
  return dropped.length > MAX_DROPPED;
}

// Returns whether a button was pressed.
async function loadMore(selector) {
  firstTexts ??= texts();
  const button = moreButton(selector);
  if (button) {
    button.scrollIntoView({ behavior: "instant" });
    button.click();
  } else {
    await scrollToEnd();
  }
  return Boolean(button);
}
