// Talks to `squeal serve`, and to nothing else.

export const api = globalThis.browser ?? chrome;

/** From the address that `squeal serve` prints. */
export function parseAddress(address) {
  const url = URL.canParse(address) && new URL(address);
  const isLocal = url && url.protocol === "http:" && ["127.0.0.1", "localhost"].includes(url.hostname);
  if (!isLocal || !url.searchParams.get("token")) {
    throw new Error("Paste the whole address that `squeal serve` prints: http://127.0.0.1:8998/?token=…");
  }
  return { origin: url.origin, token: url.searchParams.get("token") };
}

// Any other failure, such as a busy store or a server that is stopping, may pass.
const REFUSALS = ["ProgrammingError", "DataError"];

export class Refused extends Error {}

export async function ask({ origin, token, owner }, operation, args = {}) {
  const options = {
    method: "POST",
    headers: { Authorization: `Bearer ${token}` },
    body: JSON.stringify({ owner, ...args }),
  };
  const response = await fetch(`${origin}/api/${operation}`, options).catch(() => {
    throw new Error("Squeal does not answer. Is `squeal serve` running?");
  });
  if (response.status === 401) throw new Error("The token is wrong. Paste the address that `squeal serve` prints.");
  const { error, tables } = await response.json().catch(() => {
    throw new Error(`What answers at ${origin} is not Squeal.`);
  });
  if (error) throw new (response.ok && REFUSALS.includes(error.kind) ? Refused : Error)(error.message);
  const [{ columns, rows } = { rows: [] }] = tables;
  return rows.map((row) => Object.fromEntries(columns.map((column, n) => [column, row[n]])));
}
