// Watches a page for signs that it is still drawing itself. This runs before the page's own scripts.

const SHORT_TIMER = 1000; // ms; a longer one is waited for only while the page is empty
const LONG_TIMER = 5000;
const MAX_CHAIN = 20; // timers that each set the next; a longer chain is a clock, unless the page grows by it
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

const timers = new Map(); // the delay of each that is pending and whether it is a clock, by its id
let chain = 0;

for (const name of ["setTimeout", "setInterval"]) {
  wrap(window, name, (set, _, [callback, delay, ...rest]) => {
    if (typeof callback !== "function") return set(callback, delay, ...rest);
    let depth = chain + 1;
    const timer = { delay: Number(delay) || 0, isClock: depth > MAX_CHAIN };
    const id = set(
      function (...parameters) {
        if (name === "setTimeout") timers.delete(id);
        else timer.isClock = ++depth > MAX_CHAIN;
        if (!timer.isClock) noteChange();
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
    if (timer.delay <= LONG_TIMER) timers.set(id, timer);
    return id;
  });
}

for (const name of ["clearTimeout", "clearInterval"]) {
  wrap(window, name, (clear, _, [id]) => {
    timers.delete(id);
    return clear(id);
  });
}

// React draws a large page in slices, each of which sends a message to start the next. Nothing shows until the last.
wrap(MessagePort.prototype, "postMessage", (post, port, parameters) => {
  noteChange();
  return Reflect.apply(post, port, parameters);
});

// What the page has begun and not seen the end of. On a busy machine Squeal hears of a request well after it is made.
const unfinished = new Set();
const finish = (work) => unfinished.delete(work) && noteChange();

wrap(window, "fetch", (request, _, parameters) => {
  const response = request(...parameters);
  unfinished.add(response);
  return response.finally(() => finish(response));
});

wrap(XMLHttpRequest.prototype, "send", (send, request, parameters) => {
  unfinished.add(request);
  request.addEventListener("loadend", () => finish(request));
  return Reflect.apply(send, request, parameters);
});

// A worker counts as busy until its next message.
window.Worker = new Proxy(Worker, {
  construct(...parameters) {
    const worker = Reflect.construct(...parameters);
    unfinished.add(worker);
    for (const event of ["message", "error"]) worker.addEventListener(event, () => finish(worker));
    return worker;
  },
});

wrap(Worker.prototype, "postMessage", (post, worker, parameters) => {
  unfinished.add(worker);
  return Reflect.apply(post, worker, parameters);
});

window.navigation?.addEventListener("navigate", (event) => event.destination.sameDocument || unfinished.add(event));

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

let mostText = 0;
let lastGrowth = now();

// Tells whether unfinished work, or a timer of at most `maxDelay`, may yet add to the page.
function hasWork(maxDelay) {
  const mayAdd = ({ delay, isClock }) => delay <= maxDelay && (!isClock || now() - lastGrowth < 2 * delay);
  return unfinished.size > 0 || [...timers.values()].some(mayAdd);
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
  } while ((quietFor() < quiet || hasWork(SHORT_TIMER)) && now() - began < limit * 1000);

  const allRoots = roots();
  const text = shownText(allRoots);
  if (text.length > mostText) [mostText, lastGrowth] = [text.length, now()];
  const isBusy = select('[aria-busy="true"]').some(isShown);
  return [
    isLoaded(),
    isBusy || !text || (text.length < LITTLE_TEXT && LOADING.test(text)),
    text.length,
    allRoots.reduce((count, root) => count + root.querySelectorAll("*").length, 0),
    (now() - lastChange) / 1000,
    hasWork(SHORT_TIMER),
    hasWork(LONG_TIMER),
    !selector || select(selector).length > 0,
    location.protocol,
  ];
}
