// The log as it grows, and the server's health.

import { here, offsetOf } from "../address.js";
import { allAgents, call, read } from "../api.js";
import { field, filters, select } from "../controls.js";
import { TIME_PASSED, useLoaded } from "../following.js";
import {
  agent,
  badge,
  columns,
  empty,
  h,
  loaded,
  memoryLink,
  panel,
  plural,
  problem,
  problemsIn,
  rows,
  time,
  words,
} from "../pieces.js";
import { reveal } from "../scrolling.js";

const KINDS =
  "note message task decision procedure schema intention episode session handoff event entity fact error solution module rule insight";
const PAGE = 100;
const BOOKKEEPING = ["dream.advanced", "watch.advanced", "item.imported"];
// The server records these in the owner's name.
const BY_THE_SERVER = /^(memory\.rivalled|memory\.tied|project\.marked)$/;
const VERBS = {
  "memory.stored": (data) => `stored ${/^[aeiou]/.test(data.kind) ? "an" : "a"} ${data.kind}`,
  "memory.accessed": (data) => (data.how === "opened" ? "opened" : `recalled ${data.ids.length}, first`),
  "message.sent": (data) => `wrote to ${data.audience === "*" ? "everyone" : data.audience.replace(/^agent:/, "")}`,
  "message.read": () => "read",
  "link.set": (data) => `linked (${words(data.relation ?? data.link_type)})`,
  "memory.marked": (data) => `marked ${data.status ?? "open"}`,
  "task.moved": (data) => `moved to ${words(data.status)}`,
  "fix.attempted": (data) => (data.success ? "used a fix that worked" : "tried a fix in vain"),
  "error.repeated": () => "hit again",
  "dream.changed": (data) => `${data.phase}: ${data.action}`,
  "dream.started": () => "began a dream",
  "dream.ended": () => "ended",
  "task.claimed": () => "claimed",
  "lease.acquired": () => "took a lease on",
  "lease.released": (data) => (data.holder ? `broke the lease of ${data.seat ?? data.holder} on` : "released"),
  "agent.appeared": () => "appeared",
  "task.planned": (data) => `planned for ${data.assignee ?? "anyone"}`,
  "task.rewired": () => "changed what must come before",
  "dream.undone": () => "undid a dream",
  "task.lapsed": () => "lost its claim on",
  "lease.lapsed": () => "lost its lease on",
  "lease.enforced": (data) => `${data.warned ? "was warned" : "was stopped"} at ${data.paths.join(", ")}`,
  "hook.gave": (data) => `was told ${plural(data.tokens, "token")} by a hook`,
  "seat.taken": () => "opened a window",
  "seat.ended": () => "closed a window",
  "seat.turned": (data) => `is ${data.state}`,
  "memory.rivalled": () => "saw a likely correction:",
  "memory.upheld": () => "upheld",
  "memory.tied": () => "tied to code",
};

function actorOf({ type, agent_id, data }) {
  if (agent_id !== "mindbus.owner") return data.seat ?? agent_id;
  if (BY_THE_SERVER.test(type)) return "the server";
  return type === "lease.released" ? agent_id : (data.seat ?? agent_id);
}

function entry(event) {
  const [family, deed] = event.type.split(".");
  const verb = VERBS[event.type]?.(event.data) ?? words(family === "memory" ? deed : event.type);
  const aside = event.data.places?.map((place) => place.path).join(", ") ?? event.data.thread ?? event.data.project;
  const subject = event.about
    ? memoryLink(event.about.id, event.data.content ?? event.about.content, 150)
    : h("span.muted", null, aside);
  return h(
    "div.event",
    null,
    time(event.at),
    agent(actorOf(event)),
    h("div", null, h("span.verb", null, verb), " ", subject),
  );
}

function health(status) {
  const line = (name, value) => h("div.spread", null, h("span.muted", null, name), value);
  return [
    line("Server", badge(status.state, status.state === "running" ? "good" : "bad")),
    line("Log", plural(status.log_length ?? 0, "event")),
    status.projections.map((each) => line(`Lag of ${each.name}`, plural(each.lag, "event"))),
    status.jobs.map((job) => line(words(job.name), `${job.step} ${job.done} of ${job.total}`)),
    problemsIn(status).map(problem),
  ];
}

function Log({ values: { agent: name, project, kind } }) {
  const before = offsetOf("before") || undefined;
  const state = useLoaded(
    () => read("log", { agent_filter: name, project, kinds: kind, before, limit: PAGE }),
    [before],
  );
  const nothing =
    name || project || kind
      ? empty("No event fits these filters")
      : empty("Nothing has happened yet", "Connect an agent with `mindbus setup`, and its work appears here.");
  const onClick = ({ currentTarget }) => reveal(currentTarget.closest("section"));
  const link = (text, position) => h("a.button", { key: text, href: here({ before: position }), onClick }, text);
  return loaded(state, ({ items, omitted }) => {
    const shown = items.filter((event) => !BOOKKEEPING.includes(event.type)).toReversed();
    return [
      rows(shown, entry, nothing, (event) => event.position),
      h("div.pager", null, before && link("Latest", null), omitted > 0 && link("Earlier", items[0].position)),
    ];
  });
}

export function Live({ values }) {
  const choices = useLoaded(() => Promise.all([allAgents(), call("list_projects")]));
  const status = useLoaded(() => call("status"), [], TIME_PASSED);
  const [agents, projects] = choices.data ?? [[], { items: [] }];
  const names = [
    ["", "All"],
    ...agents.map((each) => each.id),
    ["mindbus.owner", "You, or the server"],
    ["mindbus.dream", "Dreams"],
  ];
  const key = JSON.stringify([values.agent, values.project, values.kind]);
  return [
    filters(
      ["before"],
      field("Agent", select("agent", names, values.agent)),
      field("Project", select("project", [["", "All"], ...projects.items], values.project)),
      field("Kind", select("kind", [["", "All"], ...KINDS.split(" ")], values.kind)),
    ),
    columns(
      panel("Log", h(Log, { key, values })),
      !values.at &&
        panel(
          "Health",
          loaded(status, (data) => h("div", null, health(data))),
        ),
    ),
  ];
}
