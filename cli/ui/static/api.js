// The REST operations, as the store's owner.

import { address } from "./address.js";
import { postSignedIn } from "./session.js";

export const call = (name, values = {}) => postSignedIn(`/v1/${name}`, values);

/** At the time in the address. */
export const read = (name, values = {}) => call(name, { as_of: address().values.at, ...values });

/** Also through the eyes in the address. */
export const see = (name, values) => read(`${name}?${new URLSearchParams({ as: address().values.as ?? "" })}`, values);

/** For `catch`: a memory that is not there is no failure. */
export const orGone = (error) => (error.code === "not_found" ? null : Promise.reject(error));

export async function allAgents() {
  const agents = [];
  for (let hasMore = true; hasMore;) {
    const { items, omitted } = await call("list_agents", { limit: 1000, offset: agents.length });
    agents.push(...items);
    hasMore = omitted > 0;
  }
  return agents.filter((each) => !each.id.startsWith("mindbus."));
}
