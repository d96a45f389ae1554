// The log as it grows, who is active, and the server's health.

import { call, read } from "../api.js";
import {
  agent,
  badge,
  columns,
  empty,
  field,
  filters,
  h,
  memoryLink,
  meta,
  panel,
  plural,
  rows,
  select,
  time,
  words,
} from "../dom.js";

const KINDS =
  "note message task decision procedure schema intention episode session handoff event entity fact error solution module rule insight";
const ACTIVE_FOR = 5 * 60_000;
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
  "lease.released": () => "released",
  "agent.appeared": () => "appeared",
};

function entry(event) {
  const [family, deed] = event.type.split(".");
  const verb = VERBS[event.type]?.(event.data) ?? words(family === "memory" ? deed : event.type);
  const aside = event.data.places?.map((place) => place.path).join(", ") ?? event.data.thread ?? event.data.project;
  const subject = event.about
    ? memoryLink(event.about.id, event.data.content ?? event.about.content, 160)
    : h("span.muted", null, aside);
  return h(
    "div.event",
    null,
    time(event.at),
    agent(event.agent_id),
    h("div", null, h("span.verb", null, verb), " ", subject),
  );
}

function presence(each) {
  const isActive = Date.now() - new Date(each.last_seen) < ACTIVE_FOR;
  const holds = [
    each.tasks.length && plural(each.tasks.length, "task"),
    each.leases.length && plural(each.leases.length, "lease"),
  ];
  return [
    h("div.spread", null, agent(each.id), isActive && badge("active", "good")),
    meta(each.last_seen ? time(each.last_seen) : "never seen", holds.filter(Boolean)),
  ];
}

function health(status) {
  const line = (name, value) => h("div.spread", null, h("span.muted", null, name), value);
  const problems = [...status.warnings, ...status.projections.map((each) => each.problem)].filter(Boolean);
  return [
    line("Server", badge(status.state, status.state === "running" ? "good" : "bad")),
    line("Log", plural(status.log_length ?? 0, "event")),
    status.projections.map((each) => line(`Lag of ${each.name}`, plural(each.lag, "event"))),
    status.jobs.map((job) => line(words(job.name), `${job.step} ${job.done} of ${job.total}`)),
    problems.map((problem) => h("p.problem", null, problem)),
  ];
}

export async function live({ agent: name, project, kind }) {
  const [log, agents, projects, status] = await Promise.all([
    read("log", { agent_filter: name, project, kinds: kind, limit: 100 }),
    read("list_agents"),
    call("list_projects"),
    call("status"),
  ]);
  const shown = log.items.filter((event) => event.type !== "dream.advanced");
  const nothing =
    name || project || kind
      ? empty("No event fits these filters")
      : empty(
          "Nothing has happened yet",
          "Connect an agent with `mindbus setup claude-code`, and its work appears here.",
        );
  return [
    filters(
      "live",
      field(
        "Agent",
        select("agent", [["", "All"], ...agents.items.map((each) => each.id), ["mindbus.dream", "Dreams"]], name),
      ),
      field("Project", select("project", [["", "All"], ...projects.items], project)),
      field("Kind", select("kind", [["", "All"], ...KINDS.split(" ")], kind)),
    ),
    columns(panel("Log", rows(shown.toReversed(), entry, nothing)), [
      panel("Agents", rows(agents.items, presence, empty("No agent has been here"))),
      panel("Health", health(status)),
    ]),
  ];
}
