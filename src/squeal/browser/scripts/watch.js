// Watches a page for signs that it is still drawing itself. This runs before the page's own scripts.

const SHORT_TIMER = 1000; // ms; a longer one is waited for only while the page is empty
const LONG_TIMER = 5000;
const MAX_CHAIN = 20; // timers that each set the next; a longer chain is a clock
const LITTLE_TEXT = 200; // characters
const LOADING = /loading|please wait|chargement|cargando|carregando|caricamento|laden|загрузка|加载|読み込み|로딩/i;

const nativeSetTimeout = window.setTimeout.bind(window);
const now = performance.now.bind(performance);
const pause = (ms) => new Promise((resolve) => nativeSetTimeout(resolve, ms));

let lastChange = now();
const noteChange = () => (lastChange = now());
const observer = new MutationObserver(noteChange);
const watch = (root) => observer.observe(root, { childList: true, characterData: true, subtree: true });
watch(document);

// Replaces a function by one that looks the same to the page.
function wrap(owner, name, apply) {
  owner[name] = new Proxy(owner[name], { apply });
}

wrap(Element.prototype, "attachShadow", (attach, element, parameters) => {
  const root = Reflect.apply(attach, element, parameters);
  watch(root);
  return root;
});

const timers = new Map(); // the delay of each that is still awaited, by its id
let chain = 0;

for (const name of ["setTimeout", "setInterval"]) {
  wrap(window, name, (set, _, [callback, delay, ...rest]) => {
    if (typeof callback !== "function") return set(callback, delay, ...rest);
    let depth = chain + 1;
    const id = set(
      function (...parameters) {
        if (name === "setTimeout" || ++depth > MAX_CHAIN) timers.delete(id);
        chain = depth;
        try {
          return callback.apply(this, parameters);
        } finally {
          chain = 0;
        }
      },
      delay,
      ...rest,
    );
    if (depth <= MAX_CHAIN && !(delay > LONG_TIMER)) timers.set(id, Number(delay) || 0);
    return id;
  });
}

for (const name of ["clearTimeout", "clearInterval"]) {
  wrap(window, name, (clear, _, [id]) => {
    timers.delete(id);
    return clear(id);
  });
}

// A page that asks for WebRTC could make the browser announce itself on the local network.
delete window.RTCPeerConnection;
delete window.webkitRTCPeerConnection;

// Returns the document and the open shadow roots in it.
function roots(root = document, found = []) {
  found.push(root);
  for (const element of root.querySelectorAll("*")) {
    if (element.shadowRoot) roots(element.shadowRoot, found);
  }
  return found;
}

function select(selector) {
  return roots().flatMap((root) => [...root.querySelectorAll(selector)]);
}

function isSelector(selector) {
  try {
    document.createDocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
}

function isShown(element) {
  return element.checkVisibility({ visibilityProperty: true });
}

function hasShortTimer() {
  return [...timers.values()].some((delay) => delay <= SHORT_TIMER);
}

function shownText(allRoots) {
  const tops = allRoots.flatMap((root) => (root === document ? [document.body] : [...root.children]));
  return tops.map((top) => (top && (top === document.body || isShown(top)) && top.innerText) || "").join("").trim();
}

// Waits until the page has been quiet for `quiet` seconds, or for at most `limit`. Returns a `State` of settling.py.
async function observe(selector, quiet, limit) {
  const began = now();
  const quietFor = () => (now() - Math.max(lastChange, began)) / 1000;
  const isLoaded = () => document.readyState === "complete";
  do {
    await pause(10);
  } while ((quietFor() < quiet || hasShortTimer()) && now() - began < limit * 1000);

  const allRoots = roots();
  const text = shownText(allRoots);
  const isBusy = select('[aria-busy="true"]').some(isShown);
  return [
    isLoaded(),
    isBusy || !text || (text.length < LITTLE_TEXT && LOADING.test(text)),
    text.length,
    allRoots.reduce((count, root) => count + root.querySelectorAll("*").length, 0),
    (now() - lastChange) / 1000,
    hasShortTimer(),
    timers.size > 0,
    !selector || select(selector).length > 0,
    location.protocol,
  ];
}
