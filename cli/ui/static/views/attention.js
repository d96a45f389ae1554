// What needs the owner, and who is here.

import { offsetOf } from "../address.js";
import { call, read } from "../api.js";
import { action, actions, done, pageOf, pager } from "../controls.js";
import { TIME_PASSED, useLoaded } from "../following.js";
import {
  agent,
  badge,
  columns,
  counted,
  describe,
  empty,
  h,
  hint,
  loaded,
  memoryLink,
  meta,
  panel,
  phrase,
  problem,
  problemsIn,
  rows,
  time,
} from "../pieces.js";
import { addTaskButton, answerButton, breakButton, messageButton, reassignButton } from "./steering.js";
import { errorSummary, messageSummary, taskSummary } from "./work.js";

const PAGE = 10;
const SEATS = 50;
const FILES_SHOWN = 4;

const settle = (label, said, operation, values) => action(label, async () => done(said, await call(operation, values)));
const withActions = (content, ...buttons) => h("div.matter", null, h("div", null, content), actions(...buttons));

const stop = (each) =>
  withActions(
    [
      phrase(
        agent(each.id),
        each.warned ? " was warned at " : " was stopped at ",
        h("code", null, each.paths.join(", ")),
      ),
      meta(
        time(each.at),
        phrase(
          agent(each.lease.holder),
          " holds ",
          h("code", null, each.lease.path),
          " until ",
          time(each.lease.expires_at),
        ),
      ),
    ],
    messageButton(each.lease.holder),
    breakButton(each.lease),
  );

function correction({ older, newer }) {
  const side = (name, memory) =>
    h(
      "div.card",
      null,
      h("h3", null, name),
      memoryLink(memory.id, memory.content),
      describe({ ...memory, outdated_by: null }),
    );
  return [
    h("div.pair", null, side("Earlier", older), side("Later", newer)),
    actions(
      settle(
        "Confirm",
        "The later note has replaced the earlier. Search can show that, and restore it.",
        "confirm_memory",
        {
          memory_id: older.id,
          outdated: true,
        },
      ),
      settle("Reject", "Both notes stand.", "confirm_memory", { memory_id: older.id }),
      hint("Confirm lets the later note replace the earlier. Reject keeps both."),
    ),
  ];
}

const drifted = (memory) =>
  withActions(
    [memoryLink(memory.id, memory.content), h("p.lapse", null, memory.drift), describe(memory)],
    settle("Still true", "The note is tied to today's code.", "confirm_memory", { memory_id: memory.id }),
    settle("Delete", "Deleted. Search can show it, and restore it.", "delete_memory", { memory_id: memory.id }),
  );

/** Each has its title, its short name, how a row reads, and a row's key if that is not its id. */
const SECTIONS = {
  questions: [
    "Questions that wait for an answer",
    "questions",
    (each) => withActions(messageSummary(each), answerButton(each, { class: "primary" })),
  ],
  stopped: ["Stopped at a lease", "stopped", stop, (each) => `${each.id} ${each.lease.project} ${each.lease.path}`],
  lapsed: ["Claims that lapsed", "lapsed", (task) => withActions(taskSummary(task), reassignButton(task))],
  mail: [
    "Mail for you",
    "messages",
    (each) =>
      withActions(
        messageSummary(each),
        answerButton(each),
        settle("Mark as read", "Marked as read.", "ack_message", { message_id: each.id }),
      ),
  ],
  corrections: ["Corrections to confirm", "corrections", correction, (each) => each.older.id],
  errors: ["Errors that keep coming", "errors", (error) => errorSummary(error)],
  drifted: ["Notes whose code has changed", "drifted", drifted],
};
// Drift is read from the files, so it comes in a call of its own, and less often.
const FROM_THE_LOG = Object.keys(SECTIONS).filter((name) => name !== "drifted");

async function matters(names) {
  const parts = [...Map.groupBy(names, offsetOf)].map(async ([offset, sections]) => {
    const reply = await read("attention", { sections, limit: PAGE, offset });
    return sections.map((name) => [name, reply[name]]);
  });
  return Object.fromEntries((await Promise.all(parts)).flat());
}

function files(label, paths) {
  const shown = paths.slice(0, FILES_SHOWN).map((path) => h("code", null, path));
  const rest = paths.slice(FILES_SHOWN).map((path) => [h("code", null, path), " "]);
  return (
    paths.length > 0 &&
    meta(label, shown, rest.length > 0 && h("details", null, h("summary", null, `${rest.length} more`), rest))
  );
}

const seat = (each) => [
  h("div.spread", null, phrase(agent(each.id), " ", badge(each.state, each.state)), messageButton(each.id)),
  meta(
    each.client,
    each.project,
    each.branch && phrase("on ", h("code", null, each.branch)),
    each.parent && `for ${each.parent}`,
    phrase("seen ", time(each.seen_at)),
  ),
  each.tasks.map((task) => h("p.task", { key: task.id }, memoryLink(task.id, task.content.split("\n")[0], 120))),
  files("holds", each.leases),
  files("edited", each.edited),
];

function tile(title, short, total) {
  const onClick = () => document.querySelector(`section[aria-label="${title}"]`).scrollIntoView();
  return h(
    "button.tile",
    { type: "button", onClick, disabled: ["0", "…"].includes(total), title },
    h("strong", null, total),
    " ",
    total === "1" ? short.replace(/s$/, "") : short,
  );
}

function tiles(found) {
  const total = (name) => (found[name] ? counted(offsetOf(name) + found[name].items.length, found[name].omitted) : "…");
  return h(
    "div.tiles",
    null,
    Object.entries(SECTIONS).map(([name, [title, short]]) => tile(title, short, total(name))),
    tile("Who is here", "here", total("present")),
  );
}

function needs(found, status) {
  const panels = Object.entries(SECTIONS)
    .filter(([name]) => found[name] && (found[name].items.length || offsetOf(name)))
    .map(([name, [title, , row, keyOf]]) =>
      h("div", { key: name }, panel(title, rows(found[name].items, row, null, keyOf), pager(name, found[name], PAGE))),
    );
  const problems = status ? problemsIn(status) : [];
  return [
    tiles(found),
    panels,
    problems.length > 0 && panel("The server", problems.map(problem)),
    found.drifted &&
      !panels.length &&
      !problems.length &&
      h("div.panel", null, empty("Nothing needs you", "Questions, lapsed claims and doubtful notes appear here.")),
  ];
}

export function Attention({ values }) {
  const found = useLoaded(() => matters(FROM_THE_LOG), FROM_THE_LOG.map(offsetOf));
  const present = useLoaded(
    () => read("attention", { sections: ["present"], ...pageOf("present", SEATS) }),
    [offsetOf("present")],
  );
  const drift = useLoaded(() => matters(["drifted"]), [offsetOf("drifted")], TIME_PASSED);
  const status = useLoaded(async () => !values.at && call("status"), [], TIME_PASSED);
  const nobody = empty("No agent is here", "Run `mindbus setup`, and open your agents as you always do.");
  return columns(
    [
      loaded(found, (data) =>
        needs({ ...data, drifted: drift.data?.drifted, present: present.data?.present }, status.data),
      ),
      drift.error && found.data && problem(`The code could not be checked. ${drift.error.message}`),
      values.at && hint("Notes are compared with their code only in the present."),
    ],
    panel(
      "Who is here",
      actions(addTaskButton(), messageButton()),
      loaded(present, (data) => [rows(data.present.items, seat, nobody), pager("present", data.present, SEATS)]),
    ),
  );
}
