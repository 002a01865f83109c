// Compares the folder with what was put there, instead of trusting events: the browser stops this script when it is
// idle, and the server is often not running. So nothing that the user does is lost.

import { Refused, api, ask } from "./server.js";

const FOLDER = "Recommended by Squeal";

/** Report what the user did, and then make the folder show the open recommendations. Returns their number. */
export function sync() {
  return navigator.locks.request("sync", async () => {
    const { server, folderId = null, placed = {} } = await api.storage.local.get();
    if (!server) throw new Error("Paste the address of your Squeal first.");
    const state = { folderId, placed, problem: null };
    try {
      await restoreName(folderId);
      await report(server, state);
      const open = await ask(server, "recommendations");
      await withdraw(state, server.owner, open);
      await place(state, server.owner, open);
      return open.length;
    } catch (error) {
      state.problem = error.message;
      throw error;
    } finally {
      await api.storage.local.set(state);
    }
  });
}

/** Under another name, an import would take every recommendation for a bookmark that the user chose. */
async function restoreName(folderId) {
  const folder = await node(folderId);
  if (folder && folder.title !== FOLDER) await api.bookmarks.update(folderId, { title: FOLDER });
}

async function report(server, { folderId, placed }) {
  for (const [id, item] of Object.entries(placed)) {
    const feedback = await feedbackOn(id, item, folderId);
    if (!feedback) continue;
    const rating = { owner: item.owner, url: item.url, ...feedback };
    await ask(server, "rate_recommendation", rating).catch((error) => {
      if (!(error instanceof Refused)) throw error; // a refusal would come again for ever
    });
    if (feedback.action === "read") item.isRead = true;
    else if (!(await isInside(id, folderId))) delete placed[id];
  }
}

async function feedbackOn(id, { url, since, isRead }, folderId) {
  const itself = await node(id); // its address may have been edited
  for (const copy of [itself, ...(await api.bookmarks.search({ url }))].filter(Boolean)) {
    const above = await ancestors(copy.id);
    // An imported file or a synced browser may bring a second folder of that name.
    if (!above.some((folder) => folder.id === folderId || folder.title === FOLDER)) {
      // The first two are the root and the toolbar, menu or the like.
      return { action: "add", folder: above.slice(2).map((folder) => folder.title) };
    }
  }
  // Deleting the whole folder is no verdict on each page.
  if (!itself && (await node(folderId))) return { action: "delete" };
  const visits = isRead ? [] : await api.history.getVisits({ url });
  return visits.some((visit) => visit.visitTime >= since) ? { action: "read" } : null;
}

/** Only a recommendation that is still in the folder, with its address unedited, is ever removed. */
async function withdraw(state, owner, open) {
  if (!(await node(state.folderId))) Object.assign(state, { folderId: null, placed: {} });
  const wanted = new Set(open.map((page) => page.url));
  const stale = Object.entries(state.placed).filter(([, item]) => item.owner !== owner || !wanted.has(item.url));
  for (const [id] of stale) delete state.placed[id];
  await api.storage.local.set(state); // first, or being stopped halfway would make these look deleted by the user
  for (const [id, { href }] of stale) {
    if ((await node(id))?.url === href && (await isInside(id, state.folderId))) await api.bookmarks.remove(id);
  }
}

/** A folder and pages that are there already, as after installing again, are taken over and not doubled. */
async function place(state, owner, open) {
  const present = new Set(Object.values(state.placed).map((item) => item.url));
  for (const { url, title, folder } of open.filter((page) => !present.has(page.url) && /^https?:/.test(page.url))) {
    state.folderId ??= await mainFolder();
    const parentId = await subfolder(state.folderId, folder);
    const existing = (await api.bookmarks.search({ url })).find((one) => one.parentId === parentId);
    const bookmark = existing ?? (await api.bookmarks.create({ parentId, url, title: title || url }));
    state.placed[bookmark.id] = { owner, url, href: bookmark.url, since: Date.now() };
  }
}

async function mainFolder() {
  const existing = (await api.bookmarks.search({ title: FOLDER })).find((one) => !one.url);
  return (existing ?? (await api.bookmarks.create({ title: FOLDER }))).id;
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
