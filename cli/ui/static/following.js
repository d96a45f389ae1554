// Following the log, and loading what the views show again as it grows.

import { address } from "./address.js";
import { handsOff } from "./aiming.js";
import { call } from "./api.js";
import { page, show } from "./page.js";
import { returnToPlace } from "./scrolling.js";
import { useEffect, useLayoutEffect, useState } from "./vendor/preact/hooks.js";

/** How great a change is. A view names the least for which it is loaded again. */
export const [ANY_EVENT, TIME_PASSED, REVISION, ERASURE, OWN_ACTION] = [0, 1, 2, 3, 4];

const REVISIONS = ["deleted", "restored", "updated", "shared", "superseded", "merged"].map((deed) => `memory.${deed}`);
// Short calls, since a browser has only six connections for all its tabs, which waiting calls would use up.
const LOOK_EVERY = 700;
const TIME_PASSES_EVERY = 10_000;
// After these, what was shown before must go. After others it stays, with a warning.
const FINAL = ["not_found", "not_allowed", "unauthenticated"];

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const listeners = new Set();

export const announce = (change) => listeners.forEach((listener) => listener(change));

async function changeSince(after) {
  const holds = async (types) => (await call("log", { after, types, limit: 1 })).items.length > 0;
  if (!(await holds([...REVISIONS, "memory.erased"]))) return ANY_EVENT;
  return (await holds(["memory.erased"])) ? ERASURE : REVISION;
}

export async function follow() {
  let timePassedAt = Date.now();
  let wake = () => {};
  document.addEventListener("visibilitychange", () => wake());
  for (let head = null; ; await Promise.race([pause(LOOK_EVERY), new Promise((resolve) => (wake = resolve))])) {
    try {
      const { position } = await call("log", { limit: 1 });
      let change = page.lost ? ERASURE : head === null || position === head ? -1 : await changeSince(head);
      if (Date.now() - timePassedAt > TIME_PASSES_EVERY)
        [change, timePassedAt] = [Math.max(change, TIME_PASSED), Date.now()];
      if (page.lost || position !== head) show({ head: (head = position), lost: null, lostAt: null });
      announce(change);
    } catch (error) {
      if (page.lost?.message !== error.message) show({ lost: error, lostAt: page.lostAt ?? new Date().toISOString() });
    }
  }
}

/** Gives `data` or `error`, or neither at first. `isBusy` until they are those of the present `inputs`. */
export function useLoaded(load, inputs = [], least = ANY_EVENT) {
  const [state, setState] = useState({});
  const asked = JSON.stringify(inputs);
  const [isPast, view] = [Boolean(address().values.at), address().view];

  useEffect(() => {
    let [isWanted, isRunning, due] = [true, false, -1];
    async function run(change) {
      if (change < (isPast ? ERASURE : least)) return;
      due = Math.max(due, change);
      // A hidden tab spares the server, but keeps no erased text.
      if (isRunning || (document.hidden && due < ERASURE)) return;
      for (isRunning = true; due >= 0 && isWanted && address().view === view;) {
        const [cause, began] = [due, Date.now()];
        due = -1;
        const outcome = await load().then(
          (data) => ({ data }),
          (error) => ({ error }),
        );
        const took = Date.now() - began;
        if (cause < OWN_ACTION) await handsOff();
        const mayStay = outcome.error && !FINAL.includes(outcome.error.code);
        if (isWanted)
          setState((old) => ({ data: mayStay && old.asked === asked ? old.data : null, ...outcome, asked }));
        if (mayStay && cause === ERASURE) due = ERASURE;
        if (mayStay || due < REVISION) await pause(mayStay ? LOOK_EVERY : Math.min(2 * took, 2000));
      }
      isRunning = false;
    }
    const runIfDue = () => due >= 0 && run(Math.max(due, least));
    listeners.add(run);
    document.addEventListener("visibilitychange", runIfDue);
    run(OWN_ACTION);
    return () => {
      isWanted = false;
      listeners.delete(run);
      document.removeEventListener("visibilitychange", runIfDue);
    };
  }, [asked]);

  useLayoutEffect(returnToPlace, [state]);
  return { ...state, isBusy: state.asked !== asked };
}
