// What views share with the page around them.

import { clock } from "./api.js";
import { h } from "./dom.js";

export function notify(text, tone = "info") {
  const notice = document.querySelector("#notice");
  notice.hidden = !text;
  notice.className = tone;
  notice.textContent = text;
}

export const refresh = () => dispatchEvent(new Event("refresh"));

/** A button that changes the store. `work` gives the reply, or nothing if the user thought better of it. */
export function action(label, work, properties) {
  async function onclick({ currentTarget: button }) {
    button.disabled = true;
    try {
      const reply = await work();
      if (reply) {
        notify([reply.said, ...reply.warnings].filter(Boolean).join(" "));
        refresh();
      }
    } catch (error) {
      notify(error.message, "bad");
    } finally {
      button.disabled = false;
    }
  }
  const isPast = clock.asOf !== null;
  return h(
    "button",
    { type: "button", onclick, disabled: isPast, title: isPast && "The past cannot be changed", ...properties },
    label,
  );
}
