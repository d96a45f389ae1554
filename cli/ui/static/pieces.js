// What the views are built from. Strings only ever become text nodes and attribute values, so agents' words stay text.

import { address, route } from "./address.js";
import { createElement } from "./vendor/preact/preact.js";

/** `h("p.muted", {title}, "text")`, or a component in place of the selector. */
export function h(selector, properties, ...children) {
  if (typeof selector !== "string") return createElement(selector, properties, ...children);
  const [tag, ...classes] = selector.split(".");
  return createElement(tag, classes.length ? { class: classes.join(" "), ...properties } : properties, ...children);
}

export const words = (name) => name.replaceAll(/[._]/g, " ");
export const plural = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const listed = (parts) => new Intl.ListFormat("en").format(parts);

export function cut(text, length) {
  const characters = [...text.slice(0, 2 * length + 2)];
  return characters.length > length ? `${characters.slice(0, length).join("")}…` : text;
}

const [FULL, TODAY, EARLIER] = [
  { dateStyle: "medium", timeStyle: "medium" },
  { timeStyle: "medium" },
  { dateStyle: "medium" },
].map((style) => new Intl.DateTimeFormat([], style));

export const fullTime = (iso) => FULL.format(new Date(iso));

export function time(iso) {
  const moment = new Date(iso);
  const isToday = moment.toDateString() === new Date().toDateString();
  return h("time", { datetime: iso, title: fullTime(iso) }, (isToday ? TODAY : EARLIER).format(moment));
}

export const nameOf = (name) => ({ "mindbus.dream": "a dream", "mindbus.owner": "you" })[name] ?? name;

export function agent(name) {
  const hue = [...name.split("/")[0]].reduce((sum, character) => (sum * 137 + 53 * character.codePointAt(0)) % 359, 0);
  return h("span.agent", null, h("span.dot", { style: { background: `oklch(0.68 0.14 ${hue})` } }), nameOf(name));
}

/** Each tone but plain has a sign as well as a colour. */
export const badge = (text, tone = "plain") => text && h(`span.badge.${tone}`, null, text);
export const memoryLink = (id, text, length = 280) =>
  h("a.memory", { href: route("memory", { id }) }, cut(text, length) || id);
export const chosenLink = (href, isChosen, ...children) =>
  h("a.memory", { href, "aria-current": isChosen ? "true" : null }, ...children);
export const meta = (...parts) =>
  h(
    "div.meta",
    null,
    parts.flat().map((part) => (typeof part === "string" && part ? h("span", null, part) : part || null)),
  );
export const phrase = (...parts) => h("span", null, ...parts);
/** For the product's own advice, which has its commands in backticks. */
export const withCode = (text = "") => text.split("`").map((part, index) => (index % 2 ? h("code", null, part) : part));
export const problem = (text) => h("p.problem", null, withCode(text));
export const problemsIn = (status) =>
  [...status.warnings, ...status.projections.map((each) => each.problem)].filter(Boolean);
export const hint = (text) => h("p.muted.small", null, text);
export const empty = (what, remedy) => h("p.empty", null, h("strong", null, what), withCode(remedy));
export const panel = (title, ...children) =>
  h("section.panel", { "aria-label": title }, h("h2", null, title), ...children);
export const panelWith = (title, controls, ...children) =>
  h("section.panel", { "aria-label": title }, h("div.heading", null, h("h2", null, title), controls), ...children);
export const columns = (main, side, layout = "aside") =>
  h(`div.columns.${layout}`, null, h("div.stack", null, main), h("div.stack", null, side));

/** The key keeps a row's elements, and so its focus, selection and open parts, as others come and go. */
export const rows = (items, render, otherwise, keyOf = (item) => item.id) =>
  items.length
    ? h(
        "ul.rows",
        null,
        items.map((item) => h("li", { key: keyOf(item) }, render(item))),
      )
    : otherwise;

const MOST_COUNTED = 1000;
export const counted = (shown, omitted) =>
  `${(shown + omitted).toLocaleString()}${omitted === MOST_COUNTED ? "+" : ""}`;

/** The frame of what `useLoaded` gives. */
export function loaded({ data, error, isBusy }, render, ref) {
  const isNew = error?.code === "not_found" && address().values.at;
  const failure = error && empty(isNew ? "That was not there yet" : "That cannot be shown", error.message);
  const warning = data && error && error.code !== "disconnected" && `This may be out of date. ${error.message}`;
  return h(
    "div.stack",
    { "aria-busy": isBusy ? "true" : null, ref },
    warning && problem(warning),
    data ? render(data) : failure || h("p.empty.loading", null, "Loading…"),
  );
}

export const describe = (memory) =>
  meta(
    badge(memory.kind),
    memory.visibility !== "shared" && badge(memory.visibility, "closed"),
    memory.status && badge(words(memory.status)),
    memory.superseded_by && badge("replaced", "warn"),
    memory.archived && badge("archived", "warn"),
    memory.locked && badge("locked"),
    memory.outdated_by && badge("probably outdated", "warn"),
    memory.contradicts?.length > 0 && badge("contradicted", "bad"),
    agent(memory.agent_id),
    memory.project,
    time(memory.occurred_at),
    memory.tags.filter((tag) => tag !== `conversation:${memory.conversation}`).map((tag) => `#${tag}`),
    memory.conversation && h("a", { href: route("conversations", { id: memory.conversation }) }, "its conversation"),
  );
