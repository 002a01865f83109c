// What a screen shows is in the address, after the #. So Back, a reload and a shared link all bring it back.
// Opening an address never fetches or runs anything.

export function current() {
  const [, screen, search] = location.hash.match(/^#?\/?([^?]*)(.*)/s);
  return { screen, given: Object.fromEntries(new URLSearchParams(search)) };
}

export function route(screen, parameters = {}) {
  const given = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value || value === 0));
  return `#/${screen}${given.size ? "?" : ""}${given}`;
}

/** The present address, with these changes. */
export function changed(changes) {
  const { screen, given } = current();
  return route(screen, { ...given, ...changes });
}

/** Opens a screen, or draws the present one again. */
export function go(screen, parameters) {
  if (route(screen, parameters) === location.hash) redraw();
  else location.hash = route(screen, parameters);
}

export const redraw = () => dispatchEvent(new HashChangeEvent("hashchange"));

/** Records a change that the screen has drawn already. With `isStep`, Back returns to what was there before. */
export function amend(changes, isStep = false) {
  const address = changed(changes);
  if (address !== location.hash) history[isStep ? "pushState" : "replaceState"](null, "", address);
  dispatchEvent(new Event("amended"));
}

/** The changes that would take out of the address how its tables are arranged. */
export function withoutArrangements() {
  const names = Object.keys(current().given).filter((name) => name.includes("."));
  return Object.fromEntries(names.map((name) => [name, null]));
}
