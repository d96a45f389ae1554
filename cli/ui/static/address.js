// The address holds all that says what is shown: the view, its values, the time (`at`) and whose eyes (`as`).

const SEEN_AS_AN_AGENT = ["search", "memory", "graph"];

export function address() {
  const [, view, query] = location.hash.match(/^#\/([^?]*)\??(.*)/s) ?? [];
  const values = Object.fromEntries(new URLSearchParams(query));
  if (!SEEN_AS_AN_AGENT.includes(view)) delete values.as;
  if (!/^[1-9]\d{0,14}$/.test(values.at)) delete values.at;
  return { view, values };
}

/** A link keeps the time, and the eyes where the view can see through them. */
export function route(view, values = {}) {
  const { at, as } = address().values;
  const all = { at, as: SEEN_AS_AN_AGENT.includes(view) && as, ...values };
  const query = new URLSearchParams(Object.entries(all).filter(([, value]) => value)).toString();
  return `#/${view}${query && "?"}${query}`;
}

export const here = (changes) => route(address().view ?? "attention", { ...address().values, ...changes });
export const offsetOf = (name) => Math.max(Number.parseInt(address().values[name]) || 0, 0);
