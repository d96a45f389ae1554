// Back and reload return to the same place, though the view's content arrives later than its address.

import { useLayoutEffect, useRef } from "./vendor/preact/hooks.js";

const MOST_KEPT = 100;
const places = new Map(JSON.parse(sessionStorage.getItem("places")));
let entry = null;
let wanted = null;

/** Call it when the address has changed, before the page is drawn. */
export function arrive(isOtherPage) {
  if (entry && wanted === null) places.set(entry, scrollY);
  if (!history.state?.entry) history.replaceState({ entry: crypto.randomUUID() }, "");
  entry = history.state.entry;
  wanted = places.get(entry) ?? null;
  if (wanted === null && isOtherPage) scrollTo(0, 0);
}

/** Call it when content has arrived. */
export function returnToPlace() {
  if (wanted === null) return;
  scrollTo(0, wanted);
  // Not at once, or what has just arrived would bring itself into view.
  setTimeout(() => document.querySelector("main [aria-busy=true]") || (wanted = null));
}

export function reveal(element) {
  const { top } = element.getBoundingClientRect();
  if (wanted === null && (top < 0 || top > innerHeight * 0.4)) element.scrollIntoView();
}

/** A ref whose element comes into view each time that `cause` becomes another true value. */
export function useRevealed(cause) {
  const element = useRef();
  useLayoutEffect(() => {
    if (cause && element.current) reveal(element.current);
  }, [cause]);
  return element;
}

history.scrollRestoration = "manual";
for (const name of ["wheel", "touchmove", "pointerdown"])
  addEventListener(name, () => (wanted = null), { passive: true });
addEventListener("pagehide", () =>
  sessionStorage.setItem("places", JSON.stringify([...places.set(entry, wanted ?? scrollY)].slice(-MOST_KEPT))),
);
