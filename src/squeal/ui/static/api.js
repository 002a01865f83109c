// The token is kept in localStorage, which only this port's pages can read.

import { h } from "./dom.js";

export const token = () => localStorage.getItem("token");
export const setToken = (value) => localStorage.setItem("token", value);

async function request(method, path, body) {
  const options = { method, headers: { Authorization: `Bearer ${token()}` }, body: body && JSON.stringify(body) };
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("Squeal does not answer. Is `squeal serve` still running?");
  });
  if (!response.ok) throw Object.assign(new Error((await response.json()).error.message), { status: response.status });
  return response;
}

// SQLite's integers have 64 bits, which is more than a Number holds.
function exactly(key, value, context) {
  const isRounded = typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source);
  return isRounded ? BigInt(context.source) : value;
}

export async function call(method, path, body) {
  return JSON.parse(await (await request(method, path, body)).text(), exactly);
}

export const search = (parameters) =>
  new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null));

/** Does a short piece of work, whose task the server then forgets. Its error is thrown. */
export async function perform(operation, args = {}, settings = {}) {
  const task = await call("POST", `${operation}?${search({ keep: 0, ...settings })}`, args);
  if (task.error) throw Object.assign(new Error(task.error.message), task.error);
  return task;
}

export async function download(path) {
  const response = await request("GET", path);
  const [, name] = response.headers.get("Content-Disposition").match(/filename="(.*)"/);
  save(name, await response.blob());
}

/** Downloads the file that a task has made. */
export async function saveFile(task) {
  const number = task.tables.findIndex((table) => table.name === "file");
  const [[name, text]] = (await call("GET", `tasks/${task.id}/table?table=${number}`)).rows;
  save(name, new Blob([text]));
}

export function save(name, blob) {
  const url = URL.createObjectURL(blob);
  h("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

export const tableOf = (task, name) => task.tables.find((table) => table.name === name);
export const asObject = (columns, row) => Object.fromEntries(columns.map((column, n) => [column, row[n]]));

/** Those rows of a table that came with its task, as objects. */
export function records(task, name) {
  const { columns, rows } = tableOf(task, name);
  return rows.map((row) => asObject(columns, row));
}
