// Buttons, dialogs, filters and pagers.

import { address, here, offsetOf } from "./address.js";
import { isMeant } from "./aiming.js";
import { OWN_ACTION, announce } from "./following.js";
import { notify, page, show } from "./page.js";
import { counted, h } from "./pieces.js";
import { reveal } from "./scrolling.js";
import { useLayoutEffect, useRef, useState } from "./vendor/preact/hooks.js";

/** Tells of a change that the owner has made, with the warnings of its reply. */
export function done(said, reply) {
  notify([said, ...(reply?.warnings ?? [])].filter(Boolean).join(" "));
  announce(OWN_ACTION);
}

function Action({ work, children, ...properties }) {
  const [isWorking, setWorking] = useState(false);
  async function onClick(click) {
    if (isWorking || !isMeant(click)) return;
    setWorking(true);
    try {
      await work();
    } catch (error) {
      notify(error.message, "bad");
    }
    setWorking(false);
  }
  const past = address().values.at && { disabled: true, title: "The past cannot be changed" };
  return h("button", { type: "button", onClick, "aria-disabled": isWorking || null, ...properties, ...past }, children);
}

/** A button that changes the store, or opens a dialog that does. */
export const action = (label, work, properties) => h(Action, { key: label, work, ...properties }, label);
export const actions = (...buttons) => h("div.actions", null, ...buttons);

/** `submit` takes the fields' values. If it throws, the dialog stays, with the reason and all that was typed. */
export const ask = ({ title, body, verb, submit, tone = "primary" }) =>
  show({ dialog: { title, body, verb, submit, tone } });

export function Dialog({ title, body, verb, submit, tone }) {
  const element = useRef();
  const [{ isWorking, problem }, setState] = useState({});
  useLayoutEffect(() => element.current.showModal(), []);
  async function onSubmit(event) {
    event.preventDefault();
    if (isWorking) return;
    setState({ isWorking: true });
    try {
      await submit(Object.fromEntries(new FormData(event.currentTarget)));
      element.current?.close();
    } catch (error) {
      setState({ problem: error.message });
    }
  }
  const onKeyDown = (event) =>
    event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.currentTarget.requestSubmit();
  return h(
    "dialog",
    { ref: element, "aria-label": title, onClose: () => page.dialog?.submit === submit && show({ dialog: null }) },
    h(
      "form.stack",
      { onSubmit, onKeyDown },
      h("h2", null, title),
      body,
      problem && h("p.problem", { role: "alert" }, problem),
      actions(
        h("button", { type: "button", onClick: () => element.current.close() }, "Cancel"),
        h(`button.${tone}`, { type: "submit", "aria-disabled": isWorking || null }, verb),
      ),
    ),
  );
}

export const field = (label, control, size = "fitted") =>
  h(`label.field.${size}`, null, h("span", null, label), control);

/** Options are names, or pairs of a value and its name. The chosen one is among them, whatever has been loaded. */
export function select(name, options, chosen, properties) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  if (chosen && !pairs.some(([value]) => value === chosen)) pairs.push([chosen, chosen]);
  return h(Select, { name, pairs, chosen: chosen ?? "", ...properties });
}

/** It is set only when `chosen` changes, so that drawing the page again does not undo a choice. */
function Select({ pairs, chosen, ...properties }) {
  const element = useRef();
  useLayoutEffect(() => void (element.current.value = chosen), [chosen]);
  const options = pairs.map(([value, text]) => h("option", { key: value, value }, text));
  return h("select", { ref: element, ...properties }, options);
}

/** A form whose values go into the address, in place of the places in its lists. */
export function filters(lists, ...controls) {
  function onSubmit(event) {
    event.preventDefault();
    const wanted = here({
      ...Object.fromEntries(lists.map((name) => [name, null])),
      ...Object.fromEntries(new FormData(event.currentTarget)),
    });
    if (wanted === here()) dispatchEvent(new Event("askedagain"));
    else location.hash = wanted;
  }
  const onChange = (event) => event.target.matches("select") && onSubmit(event);
  return h("form.filters", { onSubmit, onChange }, ...controls);
}

/** Links to the other pages of a listing, whose offset is `name` in the address. */
export function pager(name, { items, omitted }, size) {
  const offset = offsetOf(name);
  const onClick = ({ currentTarget }) => reveal(currentTarget.closest("section"));
  const link = (text, start) => h("a.button", { key: text, href: here({ [name]: start }), onClick }, text);
  const range = `${(offset + 1).toLocaleString()}–${(offset + items.length).toLocaleString()}`;
  return (
    (offset > 0 || omitted > 0) &&
    h(
      "div.pager",
      null,
      h("span.muted", null, items.length ? `${range} of ${counted(offset + items.length, omitted)}` : "No more"),
      offset > 0 && link("Previous", Math.max(offset - size, 0)),
      omitted > 0 && link("Next", offset + size),
    )
  );
}

export const pageOf = (name, size) => ({ limit: size, offset: offsetOf(name) });
