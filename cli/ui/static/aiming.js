// A row that moves while it is being clicked would lose the click, or give it to its neighbour.

import { notify } from "./page.js";

const AIMING_FOR = 600;
const LONGEST_HOLD = 3000;
const DOUBLE_CLICK = 500;
const SAME_PLACE_PIXELS = 12;

let isPressing = false;
let aimedAt = 0;
let pointer = null;
let lastClick = null;
// The button on which the pointer rested when a view was drawn again, and where.
let rested = null;

const isNear = (one, other) => other && Math.hypot(one.x - other.x, one.y - other.y) < SAME_PLACE_PIXELS;

/** Waits until a view may be drawn again. */
export async function handsOff() {
  const latest = Date.now() + LONGEST_HOLD;
  while ((isPressing || Date.now() - aimedAt < AIMING_FOR) && Date.now() < latest)
    await new Promise((resolve) => setTimeout(resolve, 50));
  const button = pointer && document.querySelector("main button:hover");
  rested ??= button && { button, ...pointer };
}

/** False for the second half of a double click, and for a button that has taken the place of the one aimed at. */
export function isMeant(click) {
  if (!click.detail) return true;
  const [aim, before] = [rested, lastClick];
  [rested, lastClick] = [null, { click, at: Date.now() }];
  if (isNear(click, before?.click) && lastClick.at - before.at < DOUBLE_CLICK) return false;
  const hasSlipped = isNear(click, aim) && aim.button !== click.currentTarget;
  if (hasSlipped) notify("The list moved under the pointer, so nothing was done. Look, and click again.");
  return !hasSlipped;
}

addEventListener("pointerdown", () => (isPressing = true));
for (const name of ["pointerup", "pointercancel", "blur", "contextmenu"])
  addEventListener(name, () => (isPressing = false));
for (const name of ["wheel", "keydown", "hashchange", "click"]) addEventListener(name, () => (rested = null));
addEventListener("click", (click) => click !== lastClick?.click && (lastClick = null));
addEventListener("pointermove", ({ target, x, y, pointerType }) => {
  pointer = pointerType === "mouse" ? { x, y } : null;
  if (!isNear({ x, y }, rested)) rested = null;
  if (target.closest?.("main :is(a, button, summary)")) aimedAt = Date.now();
});
