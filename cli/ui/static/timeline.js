// The slider that shows the store as it was after any event.

import { address, here } from "./address.js";
import { call } from "./api.js";
import { page } from "./page.js";
import { fullTime, h } from "./pieces.js";
import { useEffect, useRef, useState } from "./vendor/preact/hooks.js";

const SETTLING = 60;
// Steps by keyboard that follow each other this quickly are one for Back.
const ONE_MOVE = 1000;

/** Never the name of another position: until its time is known, it has only its number. */
function useNameOf(position) {
  const [known, setKnown] = useState({});
  useEffect(() => {
    if (!position) return;
    const ask = () => call("log", { after: position - 1, limit: 1 }).catch(() => null);
    const timer = setTimeout(async () => {
      const event = (await ask())?.items[0];
      if (event) setKnown((old) => ({ ...old, [event.position]: event.at }));
    }, SETTLING);
    return () => clearTimeout(timer);
  }, [position, page.lost]);
  const number = `event ${position?.toLocaleString()}`;
  return position ? (known[position] ? `${fullTime(known[position])} · ${number}` : number) : "now";
}

export function Timeline() {
  const at = Number(address().values.at) || null;
  // While the thumb is held, the scale stays as it was, though the log grows.
  const [held, setHeld] = useState(null);
  const movedAt = useRef(0);
  const max = held?.max ?? page.head;
  const aim = held && (held.value < max ? held.value : null);
  const [shown, aimed] = [useNameOf(at && Math.min(at, page.head || at)), useNameOf(aim)];

  const hold = ({ currentTarget }) => setHeld({ max, value: currentTarget.valueAsNumber });
  function travel({ currentTarget: { valueAsNumber: value } }) {
    const target = here({ at: value < max ? value : null });
    if (Date.now() - movedAt.current < ONE_MOVE) location.replace(target);
    else location.hash = target;
    movedAt.current = Date.now();
    setHeld(null);
  }
  const letGo = () => setTimeout(() => setHeld(null));
  const isAiming = held && aim !== at;
  const slider = h("input", {
    id: "slider",
    type: "range",
    min: 1,
    max,
    value: held?.value ?? at ?? max,
    "aria-valuetext": isAiming ? aimed : shown,
    onPointerDown: hold,
    onInput: hold,
    onChange: travel,
    onPointerUp: letGo,
    onPointerCancel: letGo,
  });
  return h(
    at ? "section.timeline.past" : "section.timeline",
    { "aria-label": "Time shown" },
    h("label", { for: "slider" }, "Time"),
    slider,
    h("output", { id: "moment" }, isAiming ? `Let go to see ${aimed}` : at ? `As of ${shown}` : "Now"),
    h("a.button", { href: here({ at: null }), style: { visibility: at ? "visible" : "hidden" } }, "Back to now"),
  );
}
