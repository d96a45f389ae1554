// The browser's half of ../sessions.py: it keeps a key, and makes a token only for a server that knows that key.

// After a longer silence, as in a tab that slept, another program may have the port.
const TRUSTED_FOR = 3000;
const bytes = (text) => new TextEncoder().encode(text);
let proving = null;
let heardAt = 0;

class Refusal extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

async function post(path, body, headers = {}) {
  let response, reply;
  try {
    response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
    reply = await response.json();
  } catch {
    throw new Refusal({ code: "disconnected", message: "The server does not answer." });
  }
  if (!response.ok) throw new Refusal(reply?.error ?? {});
  return reply;
}

const finished = (request) =>
  new Promise((resolve, reject) =>
    Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }),
  );

// IndexedDB can hold a key that scripts may use but not read.
const database = finished(
  Object.assign(indexedDB.open("mindbus"), {
    onupgradeneeded: ({ target }) => target.result.createObjectStore("kept"),
  }),
);
const kept = async (mode) => (await database).transaction("kept", mode).objectStore("kept");

async function signed(key, message) {
  const signature = new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes(message)));
  return [...signature].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

export async function signIn(code) {
  const { id, key } = await post("/session", { code });
  const unreadable = await crypto.subtle.importKey("raw", bytes(key), { name: "HMAC", hash: "SHA-256" }, false, [
    "sign",
  ]);
  await finished((await kept("readwrite")).put({ id, key: unreadable }, "session"));
}

async function tokenAfterProof() {
  const session = await finished((await kept("readonly")).get("session"));
  if (!session) throw new Refusal({ code: "unauthenticated", message: "This browser is not signed in." });
  const challenge = crypto.randomUUID();
  const answer = await post("/proof", { id: session.id, challenge });
  if (answer?.proof !== (await signed(session.key, `proof ${answer?.boot} ${challenge}`)))
    throw new Refusal({ code: "disconnected", message: "Something other than your server answers on this port." });
  return `${session.id}.${await signed(session.key, `token ${answer.boot}`)}`;
}

export async function postSignedIn(path, body, mayRetry = true) {
  if (!proving || Date.now() - heardAt > TRUSTED_FOR) [proving, heardAt] = [tokenAfterProof(), Date.now()];
  const used = proving;
  try {
    const reply = await post(path, body, { authorization: `Bearer ${await used}` });
    heardAt = Date.now();
    return reply;
  } catch (error) {
    const isProven = await used.then(Boolean, () => false);
    if (proving === used && (!isProven || ["disconnected", "unauthenticated"].includes(error.code))) proving = null;
    // A server that has just restarted refuses the old token before it does anything.
    if (isProven && mayRetry && error.code === "unauthenticated") return postSignedIn(path, body, false);
    throw error;
  }
}
