// One memory: its text, versions, sources and strength, and what the owner can do to it.

import { call, read } from "../api.js";
import {
  agent,
  badge,
  columns,
  confirmed,
  cut,
  empty,
  h,
  memoryLink,
  meta,
  more,
  panel,
  plural,
  route,
  rows,
  select,
  svg,
  time,
  words,
} from "../dom.js";
import { action } from "../shell.js";
import { describe } from "./search.js";

const EDITABLE = ["note", "procedure", "schema", "intention", "episode", "session"];
const CHART = { width: 300, height: 100 };

function strengthChart(points) {
  const { width, height } = CHART;
  const line = points
    .map((point, index) => `${(index * width) / (points.length - 1)},${(1 - point.retrievability) * height}`)
    .join(" ");
  const now = `${Math.round(points.at(-1).retrievability * 100)}% retrievable`;
  const drawing = svg(
    "svg",
    { class: "chart", viewBox: `0 -3 ${width} ${height + 3}`, role: "img", "aria-label": `Strength over time; ${now}` },
    svg("polygon", { points: `0,${height} ${line} ${width},${height}` }),
    svg("polyline", { points: line }),
  );
  return [drawing, h("div.spread.muted", null, time(points[0].at), now)];
}

async function erase(id) {
  const { count } = await call("erase", { memory_ids: [id], dry_run: true });
  const derived = count > 1 ? ` ${plural(count - 1, "other")} derived from it will go too.` : "";
  if (
    !(await confirmed(
      "Erase for good?",
      `Every version is removed from every file. This cannot be undone.${derived}`,
      "Erase",
    ))
  )
    return null;
  const reply = await call("erase", { memory_ids: [id] });
  location.hash = "#/search";
  return { ...reply, said: "Erased." };
}

function controls(found, text) {
  const memory_id = found.id;
  function edit({ currentTarget: button }) {
    const editor = h("textarea", { rows: 6, "aria-label": "Text" }, found.content);
    text.replaceWith(editor);
    button.replaceWith(
      action("Save", () => call("update_memory", { memory_id, content: editor.value }), { class: "primary" }),
    );
    editor.focus();
  }
  const choice = select("visibility", ["shared", "private", ...(found.thread ? ["thread"] : [])], found.visibility, {
    "aria-label": "Visibility",
  });
  return [
    EDITABLE.includes(found.kind) && action("Edit", null, { onclick: edit }),
    found.kind !== "message" &&
      h(
        "span.joined",
        null,
        choice,
        action("Share", () => call("share_memory", { memory_id, visibility: choice.value })),
      ),
    (found.archived || found.superseded_by) && action("Restore", () => call("restore_memory", { memory_id })),
    action("Delete", () => call("delete_memory", { memory_id })),
  ];
}

export async function memory({ id }) {
  const orDeleted = (error) => (error.code === "not_found" ? null : Promise.reject(error));
  const [history, found] = await Promise.all([
    read("history", { memory_id: id }),
    read("get_memory", { memory_id: id }).catch(orDeleted),
  ]);
  const latest = history.versions.at(-1);
  const text = h("p.text", null, latest.content);
  const canRestore = (version) => EDITABLE.includes(found?.kind) && version.content !== latest.content;
  const version = (each) => [
    h(
      "div.spread",
      null,
      meta(
        agent(each.agent_id),
        time(each.at),
        each.changed.length ? `changed ${each.changed.map(words).join(", ")}` : "stored it",
      ),
      canRestore(each) &&
        action("Restore this version", () => call("restore_version", { memory_id: id, position: each.position })),
    ),
    (!each.changed.length || each.changed.includes("content")) && h("p.quoted", null, cut(each.content, 600)),
  ];
  const related = (title, briefs) =>
    briefs.length > 0 &&
    panel(
      title,
      rows(briefs, (each) => memoryLink(each.id, each.content, 160)),
    );
  const reader = (each) =>
    h("div.spread", null, agent(each.agent_id), meta(plural(each.times, "time"), time(each.last_at)));
  const actions = [
    found
      ? controls(found, text)
      : action("Restore", () => call("restore_memory", { memory_id: id }), { class: "primary" }),
    action("Erase…", () => erase(id), { class: "danger" }),
    found && h("a.button", { href: route("graph", { id }) }, "Graph"),
  ];
  const successor = found?.superseded_by && h("p", null, memoryLink(found.superseded_by, "See what replaced it"));
  return columns(
    [
      panel(
        id,
        text,
        found ? describe(found) : meta(badge("deleted", "bad")),
        successor,
        h("div.actions", null, actions),
      ),
      panel("History", rows(history.versions.toReversed(), version), more(history.omitted)),
    ],
    [
      panel(
        "Strength",
        strengthChart(history.strength),
        found && meta(`${words(found.layer)} layer`, `salience ${found.salience.toFixed(2)}`),
      ),
      related("Sources", history.sources),
      related("Derived from it", history.derived),
      panel("Readers", rows(history.readers, reader, empty("No agent has read it"))),
    ],
  );
}
