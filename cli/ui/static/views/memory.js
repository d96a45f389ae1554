// One memory: its text, versions, sources and strength, and what the owner can do to it.

import { address, route } from "../address.js";
import { call, orGone, see } from "../api.js";
import { action, actions, ask, done } from "../controls.js";
import { useLoaded } from "../following.js";
import { page } from "../page.js";
import {
  agent,
  badge,
  columns,
  describe,
  empty,
  h,
  loaded,
  memoryLink,
  meta,
  panel,
  plural,
  rows,
  time,
  words,
} from "../pieces.js";
import { useState } from "../vendor/preact/hooks.js";
import { Editor, drafts } from "./editor.js";
import { answerButton, reassignButton } from "./steering.js";
import { historyPanel, versionsWanted } from "./versions.js";
import { isOver, messageFacts, taskFacts } from "./work.js";

const EDITABLE = ["note", "procedure", "schema", "intention", "episode", "session"];
// These are more than their text.
const WORK = {
  task: {
    load: (id) => see("task_list", { task_ids: [id] }),
    show: (task) => [
      taskFacts(task),
      task.waiting_on.length > 0 &&
        meta(
          "First come",
          task.waiting_on.map((id) => memoryLink(id, "")),
        ),
      !isOver(task) && actions(reassignButton(task)),
    ],
  },
  message: {
    load: (id) => see("list_messages", { message_id: id }),
    show: (message) => [messageFacts(message), message.sender !== "mindbus.owner" && actions(answerButton(message))],
  },
};
const CHART = { width: 300, height: 100 };

function strengthChart(points) {
  const { width, height } = CHART;
  const line = points
    .map((point, index) => `${(index * width) / (points.length - 1)},${(1 - point.retrievability) * height}`)
    .join(" ");
  const now = `${Math.round(points.at(-1).retrievability * 100)}% retrievable`;
  const drawing = h(
    "svg.chart",
    { viewBox: `0 -3 ${width} ${height + 3}`, role: "img", "aria-label": `Strength over time; ${now}` },
    h("polygon", { points: `0,${height} ${line} ${width},${height}` }),
    h("polyline", { points: line }),
  );
  return [drawing, h("div.spread.muted", null, time(points[0].at), now)];
}

async function erase(id) {
  const { count } = await call("erase", { memory_ids: [id], dry_run: true });
  const derived = count > 1 ? ` ${plural(count - 1, "other")} derived from it will go too.` : "";
  async function submit() {
    done("Erased.", await call("erase", { memory_ids: [id] }));
    page.notice.outlastsPage = true;
    location.replace(route("search"));
  }
  const body = h("p", null, `Every version is removed from every file. This cannot be undone.${derived}`);
  ask({ title: "Erase for good?", body, verb: "Erase", tone: "danger", submit });
}

function buttons(id, found, edit) {
  const change = (label, said, operation, values, properties) =>
    action(label, async () => done(said, await call(operation, { memory_id: id, ...values })), properties);
  const erasing = action("Erase…", () => erase(id), { class: "danger" });
  if (!found) return actions(change("Restore", "Restored.", "restore_memory", {}, { class: "primary" }), erasing);
  const audiences = { shared: "Share", private: "Make private", thread: found.thread && "Keep to its thread" };
  return actions(
    EDITABLE.includes(found.kind) && action("Edit", edit),
    found.outdated_by && change("Confirm the correction", "Replaced.", "confirm_memory", { outdated: true }),
    (found.outdated_by || found.drift) && change("Still true", "It stands.", "confirm_memory"),
    Object.entries(audiences)
      .filter(([visibility, label]) => label && visibility !== found.visibility && found.kind !== "message")
      .map(([visibility, label]) =>
        change(label, `Its visibility is now ${visibility}.`, "share_memory", { visibility }),
      ),
    (found.archived || found.superseded_by) && change("Restore", "Restored.", "restore_memory"),
    change("Delete", "Deleted. Restore brings it back.", "delete_memory"),
    erasing,
    h("a.button", { href: route("graph", { id }) }, "Graph"),
  );
}

function asides(history, found) {
  const related = (title, briefs) =>
    briefs.length > 0 &&
    panel(
      title,
      rows(briefs, (each) => memoryLink(each.id, each.content, 160)),
    );
  const reader = (each) =>
    h("div.spread", null, agent(each.agent_id), meta(plural(each.times, "time"), time(each.last_at)));
  return [
    panel(
      "Strength",
      strengthChart(history.strength),
      found && meta(`${words(found.layer)} layer`, `salience ${found.salience.toFixed(2)}`),
    ),
    related("Sources", history.sources),
    related("Derived from it", history.derived),
    panel(
      "Readers",
      rows(history.readers, reader, empty("No agent has read it"), (each) => each.agent_id),
    ),
  ];
}

export function Memory({ values: { id } }) {
  const [isEditing, setEditing] = useState(drafts.has(id) && !address().values.at);
  async function load() {
    const [history, found] = await Promise.all([
      see("history", { memory_id: id, limit: versionsWanted() }),
      see("get_memory", { memory_id: id }).catch(orGone),
    ]);
    return [history, found, (await WORK[found?.kind]?.load(id))?.items[0]];
  }
  const state = useLoaded(load, [versionsWanted()]);
  // What is erased leaves no draft behind.
  if (state.error?.code === "not_found" && !address().values.at && !address().values.as) drafts.delete(id);
  return loaded(state, ([history, found, work]) => {
    const version = history.versions.findLast((each) => each.changed.includes("content")) ?? history.versions[0];
    const later = found?.superseded_by ?? found?.outdated_by;
    const shown = [
      h("p.text", null, version.content),
      found ? describe(found) : meta(badge("deleted", "bad")),
      work && WORK[found.kind].show(work),
      found?.drift && h("p.lapse", null, found.drift),
      later && h("p", null, h("a", { href: route("memory", { id: later }) }, "See the later memory")),
      buttons(id, found, () => setEditing(true)),
    ];
    const editor = h(Editor, { id, version, found, close: () => setEditing(false) });
    return columns(
      [panel(id, isEditing ? editor : shown), historyPanel(history, EDITABLE.includes(found?.kind))],
      asides(history, found),
    );
  });
}
