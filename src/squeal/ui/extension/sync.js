// Compares the folder with what was put there, instead of trusting events: the browser stops this script when it is
// idle, and the server is often not running. So nothing that the user does is lost.

import { Refused, api, ask } from "./server.js";

const FOLDER = "Recommended by Squeal";

/** Report what the user did, and then make the folder show the open recommendations. Returns their number. */
export function sync() {
  return navigator.locks.request("sync", async () => {
    const { server, folderId, placed = {} } = await api.storage.local.get();
    if (!server) throw new Error("Paste the address of your Squeal first.");
    // Without the folder, nothing can be told about its items: deleting it is no verdict on each.
    const state = (await node(folderId)) ? { folderId, placed } : { placed: {} };
    try {
      await report(server, state);
      const open = await ask(server, "recommendations");
      await arrange(state, open);
      return open.length;
    } finally {
      await api.storage.local.set(state);
    }
  });
}

async function report(server, { folderId, placed }) {
  for (const [id, item] of Object.entries(placed)) {
    const feedback = await feedbackOn(id, item, folderId);
    if (!feedback) continue;
    await ask(server, "feedback", { url: item.url, ...feedback }).catch((error) => {
      if (!(error instanceof Refused)) throw error; // a refusal would come again for ever
    });
    if (feedback.action === "read") item.isRead = true;
    else if (!(await isInside(id, folderId))) delete placed[id];
  }
}

async function feedbackOn(id, { url, since, isRead }, folderId) {
  for (const copy of await api.bookmarks.search({ url })) {
    const above = await ancestors(copy.id);
    if (!above.some((folder) => folder.id === folderId)) {
      // The first two are the root and the toolbar, menu or the like.
      return { action: "add", folder: above.slice(2).map((folder) => folder.title) };
    }
  }
  if (!(await node(id))) return { action: "delete" };
  const visits = isRead ? [] : await api.history.getVisits({ url });
  return visits.some((visit) => visit.visitTime >= since) ? { action: "read" } : null;
}

/** Only what this extension put into the folder, and is still there, is ever removed. */
async function arrange(state, open) {
  const wanted = new Set(open.map((page) => page.url));
  for (const [id, { url }] of Object.entries(state.placed)) {
    if (wanted.has(url)) continue;
    if (await isInside(id, state.folderId)) await api.bookmarks.remove(id);
    delete state.placed[id];
  }
  const present = new Set(Object.values(state.placed).map((item) => item.url));
  for (const { url, title, folder } of open.filter((page) => !present.has(page.url) && /^https?:/.test(page.url))) {
    state.folderId ??= (await api.bookmarks.create({ title: FOLDER })).id;
    const parentId = await subfolder(state.folderId, folder);
    const { id } = await api.bookmarks.create({ parentId, url, title: title || url });
    state.placed[id] = { url, since: Date.now() };
  }
}

async function subfolder(parentId, title) {
  if (!title) return parentId;
  const existing = (await api.bookmarks.getChildren(parentId)).find((child) => !child.url && child.title === title);
  return (existing ?? (await api.bookmarks.create({ parentId, title }))).id;
}

async function node(id) {
  return id && (await api.bookmarks.get(id).catch(() => []))[0];
}

/** From the root down. */
async function ancestors(id) {
  const parent = await node((await node(id))?.parentId);
  return parent ? [...(await ancestors(parent.id)), parent] : [];
}

const isInside = async (id, folderId) => (await ancestors(id)).some((folder) => folder.id === folderId);
