import { api, ask, parseAddress } from "./server.js";
import { sync } from "./sync.js";

const form = document.querySelector("form");
const status = document.querySelector("[role=status]");

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  status.textContent = "Working…";
  try {
    const server = { ...parseAddress(form.address.value.trim()), owner: form.owner.value.trim() };
    await api.storage.local.set({ server });
    if (event.submitter?.name === "recommend") {
      await sync(); // so that the cycle learns from the latest actions
      await ask(server, "recommend");
    }
    const open = await sync();
    status.textContent = `${open} open recommendation${open === 1 ? "" : "s"} for “${server.owner}”.`;
  } catch (error) {
    status.textContent = error.message;
  }
});

const { server, problem } = await api.storage.local.get();
if (problem) status.textContent = `The last sync failed. ${problem}`;
if (server) {
  form.address.value = `${server.origin}/?token=${server.token}`;
  form.owner.value = server.owner;
}
