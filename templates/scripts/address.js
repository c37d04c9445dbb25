// The state of the view lives in the address, after the #, and nowhere else. So Back,
// a reload and a pasted link all show the same thing.

const listeners = [];

function parameters() {
  return new URLSearchParams(location.hash.slice(1));
}

function notify() {
  for (const listener of listeners) listener();
}

/** Calls `listener` whenever the address changes. */
export function onAddressChange(listener) {
  listeners.push(listener);
  addEventListener("popstate", listener);
}

/** The parameters that start with a prefix, which keeps those of two tables apart. */
export class Scope {
  constructor(prefix = "") {
    this.prefix = prefix;
  }

  /** A parameter's value, or "" where it is absent. */
  get(name) {
    return parameters().get(this.prefix + name) ?? "";
  }

  /** Sets parameters, and removes empty ones. With `replace`, Back skips this step. */
  set(changes, { replace = false } = {}) {
    const next = parameters();
    for (const [name, value] of Object.entries(changes)) {
      if (value) next.set(this.prefix + name, value);
      else next.delete(this.prefix + name);
    }
    if (String(next) === String(parameters())) return;
    const url = new URL(location.href);
    url.hash = String(next).replaceAll("%2C", ",").replaceAll("%3A", ":");
    if (replace) history.replaceState(null, "", url);
    else history.pushState(null, "", url);
    notify();
  }
}

/** The parameters of the page as a whole: the open kernel, and the run within it. */
export const address = new Scope();
