// Each dream's changes, with undo.

import { call, read } from "../api.js";
import { badge, confirmed, empty, h, memoryLink, meta, panel, plural, route, rows, time } from "../dom.js";
import { action } from "../shell.js";

const PAGE = 50;
const TONES = { finished: "good", failed: "bad", running: "warn" };
const state = (run) => badge(run.phase ? `${run.state}: ${run.phase}` : run.state, TONES[run.state]);

async function undo(run) {
  const question = [
    "Undo this dream?",
    `Its ${plural(run.total, "change")} will be taken back. What agents have changed since stays.`,
    "Undo",
  ];
  return (
    (await confirmed(...question)) && { ...(await call("dream_undo", { run: run.id })), said: "The dream is undone." }
  );
}

function report(run, offset) {
  const phase = ([name, done]) =>
    h(
      "li.card",
      null,
      h("strong", null, name === "rem" ? "REM" : name),
      Object.entries(done).map(([what, count]) => h("div.muted", null, `${what}: ${count}`)),
      !Object.keys(done).length && h("div.muted", null, "nothing"),
    );
  const change = (each) => [
    memoryLink(each.id, each.content),
    meta(badge(each.action), each.reason, each.other_id && memoryLink(each.other_id, each.other_content, 60)),
  ];
  const page = (text, start) => h("a.button", { href: route("dreams", { id: run.id, offset: start }) }, text);
  const canUndo = run.total > 0 && ["finished", "failed"].includes(run.state);
  return panel(
    run.id,
    h(
      "div.spread",
      null,
      meta(state(run), time(run.started_at), plural(run.llm_calls, "LLM call")),
      canUndo && action("Undo…", () => undo(run)),
    ),
    run.problems.map((problem) => h("p.problem", null, problem)),
    h("ol.phases", null, Object.entries(run.phases).map(phase)),
    rows(run.changes, change, empty(run.state === "running" ? "No changes so far" : "It changed nothing")),
    h(
      "div.actions",
      null,
      offset > 0 && page("Earlier", Math.max(offset - PAGE, 0)),
      run.omitted > 0 && page("Later", offset + PAGE),
    ),
  );
}

export async function dreams({ id, offset = 0 }) {
  const runs = await read("dream_status", { limit: 30 });
  const chosen = id ?? runs.items[0]?.id;
  const begin = h(
    "div.actions",
    null,
    action("Dream now", () => call("dream_run", { wait: false }), { class: "primary" }),
  );
  if (!chosen)
    return [empty("There has been no dream yet", "The server dreams once a day, when the agents are idle."), begin];
  const listed = (run) => [
    h(
      "a.memory",
      { href: route("dreams", { id: run.id }), "aria-current": run.id === chosen && "true" },
      time(run.started_at),
      ` · ${run.passes}`,
    ),
    meta(state(run), plural(run.total, "change")),
  ];
  const shown = await read("dream_report", { run: chosen, limit: PAGE, offset });
  return h("div.columns.reversed", null, panel("Runs", rows(runs.items, listed), begin), report(shown, Number(offset)));
}
