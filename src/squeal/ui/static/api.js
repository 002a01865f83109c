// The token is kept in localStorage, which only this port's pages can read.

import { h } from "./dom.js";

export const token = () => localStorage.getItem("token");
export const setToken = (value) => localStorage.setItem("token", value);

async function request(method, path, body) {
  const headers = { Authorization: `Bearer ${token()}` };
  const keepalive = method === "DELETE"; // it is also sent as a tab closes
  const options = { method, headers, keepalive, body: body && JSON.stringify(body) };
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

export async function download(path) {
  const response = await request("GET", path);
  const [, name] = response.headers.get("Content-Disposition").match(/filename="(.*)"/);
  save(name, await response.blob());
}

export function save(name, blob) {
  const url = URL.createObjectURL(blob);
  h("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/** A table's rows as objects. */
export function records(task, name) {
  const { columns, rows } = task.tables.find((table) => table.name === name);
  return rows.map((row) => Object.fromEntries(columns.map((column, n) => [column, row[n]])));
}
