// Each dream's changes, with undo.

import { here, offsetOf } from "../address.js";
import { call, read } from "../api.js";
import { action, ask, done, pageOf, pager } from "../controls.js";
import { useLoaded } from "../following.js";
import {
  badge,
  chosenLink,
  columns,
  empty,
  h,
  loaded,
  memoryLink,
  meta,
  panelWith,
  plural,
  problem,
  rows,
  time,
} from "../pieces.js";
import { useRevealed } from "../scrolling.js";

const [RUNS, CHANGES] = [20, 50];
const TONES = { finished: "good", failed: "bad", running: "busy", undone: "warn" };
const stateOf = (run) => badge(run.phase ? `${run.state}: ${run.phase}` : run.state, TONES[run.state]);

function undo(run) {
  const body = h(
    "p",
    null,
    `Its ${plural(run.total, "change")} will be taken back. What agents have changed since stays.`,
  );
  const submit = async () => done("The dream is undone.", await call("dream_undo", { run: run.id }));
  ask({ title: "Undo this dream?", body, verb: "Undo", tone: "danger", submit });
}

function report(run) {
  const phase = ([name, counts]) =>
    h(
      "li.card",
      null,
      h("strong", null, name === "rem" ? "REM" : name),
      Object.entries(counts).map(([what, count]) => h("div.muted", null, `${what}: ${count}`)),
      !Object.keys(counts).length && h("div.muted", null, "nothing"),
    );
  const change = (each) => [
    memoryLink(each.id, each.content, 150),
    meta(badge(each.action), each.reason, each.other_id && memoryLink(each.other_id, each.other_content ?? "", 60)),
  ];
  const canUndo = run.total > 0 && ["finished", "failed"].includes(run.state);
  const nothing = empty(run.state === "running" ? "No changes so far" : "It changed nothing");
  return panelWith(
    "What it changed",
    canUndo && action("Undo…", () => undo(run)),
    meta(stateOf(run), time(run.started_at), plural(run.llm_calls, "LLM call"), h("code", null, run.id)),
    run.problems.map(problem),
    h("ol.phases", null, Object.entries(run.phases).map(phase)),
    rows(run.changes, change, nothing, (each) => [each.phase, each.action, each.id, each.other_id].join()),
    pager("offset", { items: run.changes, omitted: run.omitted }, CHANGES),
  );
}

function Chosen({ id, isAskedFor }) {
  const state = useLoaded(() => read("dream_report", { run: id, ...pageOf("offset", CHANGES) }), [offsetOf("offset")]);
  return loaded(state, report, useRevealed(isAskedFor && Boolean(state.data)));
}

export function Dreams({ values }) {
  const runs = useLoaded(() => read("dream_status", pageOf("runs", RUNS)), [offsetOf("runs")]);
  const id = values.id ?? runs.data?.items[0]?.id;
  const begin = action("Dream now", async () => done("The dream has begun.", await call("dream_run", { wait: false })));
  const row = (run) => [
    chosenLink(here({ id: run.id, offset: null }), run.id === id, time(run.started_at), ` · ${run.passes}`),
    meta(stateOf(run), plural(run.total, "change")),
  ];
  const nothing = empty("There has been no dream yet", "The server dreams once a day, when the agents are idle.");
  return loaded(runs, (listing) => {
    const list = panelWith("Runs", begin, rows(listing.items, row, nothing), pager("runs", listing, RUNS));
    return id ? columns(list, h(Chosen, { key: id, id, isAskedFor: Boolean(values.id) }), "index") : list;
  });
}
