// The REST operations, as the store's owner.

export class Refusal extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

/** `asOf` is the log position that the slider stands at, or null for the present. */
export const clock = { asOf: null };

async function post(path, body, signal) {
  const headers = { authorization: `Bearer ${localStorage.getItem("token")}` };
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body), signal });
  const reply = await response.json();
  if (!response.ok) throw new Refusal(reply.error);
  return reply;
}

export async function signIn(code) {
  localStorage.setItem("token", (await post("/session", { code })).token);
}

export const call = (name, values = {}, signal = undefined) => post(`/v1/${name}`, values, signal);
export const read = (name, values = {}) => call(name, { as_of: clock.asOf, ...values });
export const recallAs = (viewer, values) => read(`recall?${new URLSearchParams({ as: viewer ?? "" })}`, values);
