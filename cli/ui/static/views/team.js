// The task board, the agents' messages, and leases.

import { offsetOf } from "../address.js";
import { read } from "../api.js";
import { actions, pageOf, pager } from "../controls.js";
import { useLoaded } from "../following.js";
import { agent, columns, counted, empty, h, loaded, meta, panel, panelWith, phrase, rows, time } from "../pieces.js";
import { addTaskButton, answerButton, breakButton, messageButton, reassignButton } from "./steering.js";
import { messageSummary, taskSummary } from "./work.js";

const LANES = {
  ready: ["Ready", { ready: true }],
  waiting: ["Waiting", { status: "waiting" }],
  working: ["In progress", { status: "in_progress" }],
  finished: ["Finished", { status: "finished" }],
};
const SIZES = { tasks: 10, messages: 30, leases: 20 };

function lane([name, [title]], listing) {
  const card = (task) =>
    h("li.card", { key: task.id }, taskSummary(task), name !== "finished" && actions(reassignButton(task)));
  return h(
    "section",
    { "aria-label": title },
    h("h3", null, `${title} · ${counted(offsetOf(name) + listing.items.length, listing.omitted)}`),
    h("ul.cards", null, listing.items.map(card)),
    pager(name, listing, SIZES.tasks),
  );
}

const board = (listings) =>
  listings.some((each) => each.items.length) || Object.keys(LANES).some(offsetOf)
    ? h(
        "div.board",
        null,
        Object.entries(LANES).map((each, index) => lane(each, listings[index])),
      )
    : empty("No tasks", "Add one here. Agents add them with `task_add`.");

const message = (each) =>
  h(
    "div.matter",
    null,
    h("div", null, messageSummary(each)),
    each.sender !== "mindbus.owner" && actions(answerButton(each)),
  );

const lease = (each) => [
  h("code", null, each.path),
  meta(agent(each.holder), each.project, phrase("until ", time(each.expires_at))),
  actions(breakButton(each)),
];

export function Team() {
  const lanes = () =>
    Object.entries(LANES).map(([name, [, filter]]) => read("task_list", { ...filter, ...pageOf(name, SIZES.tasks) }));
  const tasks = useLoaded(() => Promise.all(lanes()), Object.keys(LANES).map(offsetOf));
  const messages = useLoaded(() => read("list_messages", pageOf("messages", SIZES.messages)), [offsetOf("messages")]);
  const leases = useLoaded(() => read("lease_list", pageOf("leases", SIZES.leases)), [offsetOf("leases")]);
  return [
    panelWith("Tasks", addTaskButton(), loaded(tasks, board)),
    columns(
      panelWith(
        "Messages",
        messageButton(),
        loaded(messages, (listing) => [
          rows(listing.items, message, empty("No messages", "Agents write with `send_message`.")),
          pager("messages", listing, SIZES.messages),
        ]),
      ),
      panel(
        "Leases",
        loaded(leases, (listing) => [
          rows(listing.items, lease, empty("No file is held"), (each) => `${each.holder} ${each.project} ${each.path}`),
          pager("leases", listing, SIZES.leases),
        ]),
      ),
    ),
  ];
}
