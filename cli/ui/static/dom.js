// Building the page. Strings only ever become text nodes and attribute values, so what agents wrote stays text.

function filled(element, properties, children) {
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

export const present = (children) => [children].flat(Infinity).filter((child) => child || child === 0);

/** `h("p.muted", {title}, "text")`. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = filled(document.createElement(tag), properties, children);
  element.classList.add(...classes);
  return element;
}

export const svg = (tag, properties, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);

export const route = (view, values) => `#/${view}?${new URLSearchParams(values)}`;
export const words = (name) => name.replaceAll(/[._]/g, " ");
export const plural = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export function cut(text, length) {
  const characters = [...text];
  return characters.length > length ? `${characters.slice(0, length).join("")}…` : text;
}

export const fullTime = (iso) => new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });

export function time(iso) {
  const moment = new Date(iso);
  const isToday = moment.toDateString() === new Date().toDateString();
  const shown = isToday ? moment.toLocaleTimeString() : moment.toLocaleDateString([], { dateStyle: "medium" });
  return h("time", { datetime: iso, title: fullTime(iso) }, shown);
}

export function agent(name) {
  const hue = [...name].reduce((sum, character) => (sum * 137 + 53 * character.codePointAt(0)) % 359, 0);
  const dot = h("span.dot", { style: { background: `oklch(0.68 0.14 ${hue})` } });
  return h("span.agent", null, dot, { "mindbus.dream": "a dream", "mindbus.owner": "you" }[name] ?? name);
}

export const badge = (text, tone = "plain") => text && h(`span.badge.${tone}`, null, text);
export const memoryLink = (id, text, length = 280) =>
  h("a.memory", { href: route("memory", { id }) }, cut(text, length));
export const meta = (...parts) =>
  h(
    "div.meta",
    null,
    present(parts).map((part) => (part instanceof Node ? part : h("span", null, part))),
  );
export const empty = (what, remedy) => h("p.empty", null, h("strong", null, what), remedy);
export const panel = (title, ...children) =>
  h("section.panel", { "aria-label": title }, h("h2", null, title), children);
export const rows = (items, render, otherwise) =>
  items.length
    ? h(
        "ul.rows",
        null,
        items.map((item) => h("li", null, render(item))),
      )
    : otherwise;
const MOST_COUNTED = 1000;
export const more = (omitted) =>
  omitted > 0 &&
  h("p.muted", null, `${omitted === MOST_COUNTED ? "At least " : ""}${omitted.toLocaleString()} more not shown.`);
export const columns = (main, side) => h("div.columns", null, h("div.stack", null, main), h("div.stack", null, side));
export const field = (label, control) => h("label.field", null, h("span", null, label), control);

/** Options are names, or pairs of a value and its name. */
export function select(name, options, chosen, properties) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  const items = pairs.map(([value, text]) => h("option", { value, selected: value === (chosen ?? "") }, text));
  return h("select", { name, id: `choose-${name}`, ...properties }, items);
}

/** A form whose values become the view's address. */
export function filters(view, ...controls) {
  const apply = (event) => {
    event.preventDefault();
    location.hash = route(
      view,
      [...new FormData(event.currentTarget)].filter(([, value]) => value),
    );
  };
  const onchange = (event) => event.target.matches("select") && apply(event);
  return h("form.filters", { onsubmit: apply, onchange }, controls);
}

export function confirmed(title, explanation, action) {
  return new Promise((resolve) => {
    const button = (text, properties) =>
      h("button", { type: "button", onclick: () => dialog.close(text), ...properties }, text);
    const buttons = h("div.actions", null, button("Cancel", { autofocus: true }), button(action, { class: "danger" }));
    const onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === action);
    };
    const dialog = h(
      "dialog",
      { onclose, "aria-label": title },
      h("h2", null, title),
      h("p", null, explanation),
      buttons,
    );
    document.body.append(dialog);
    dialog.showModal();
  });
}
