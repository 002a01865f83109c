import { api } from "./server.js";
import { sync } from "./sync.js";

let timer;

// After a pause: cutting and pasting a bookmark begins as a deletion, and an import makes thousands of events.
function syncSoon() {
  clearTimeout(timer);
  timer = setTimeout(() => sync().catch((error) => console.info(error.message)), 2000);
}

async function syncIfRecommended(url) {
  const { placed = {} } = await api.storage.local.get("placed");
  if (Object.values(placed).some((item) => item.url === url)) syncSoon();
}

function start() {
  api.alarms.create("sync", { periodInMinutes: 15 });
  syncSoon();
}

api.runtime.onInstalled.addListener(start);
api.runtime.onStartup.addListener(start);
api.alarms.onAlarm.addListener(syncSoon);
api.bookmarks.onChanged.addListener(syncSoon);
api.bookmarks.onMoved.addListener(syncSoon);
api.bookmarks.onRemoved.addListener(syncSoon);
api.bookmarks.onCreated.addListener((id, bookmark) => syncIfRecommended(bookmark.url));
api.history.onVisited.addListener((visit) => syncIfRecommended(visit.url));
