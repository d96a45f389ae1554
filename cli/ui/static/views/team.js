// The task board, conversations with their read state, and leases.

import { read } from "../api.js";
import { agent, badge, columns, empty, h, memoryLink, meta, more, panel, plural, rows, time } from "../dom.js";

const LANES = {
  Ready: (task) => task.ready,
  Waiting: (task) => !task.ready && ["pending", "blocked"].includes(task.status),
  "In progress": (task) => task.status === "in_progress",
  Finished: (task) => ["completed", "cancelled"].includes(task.status),
};
const TONES = { critical: "bad", high: "warn" };

function card(task) {
  const holder = task.holder ?? task.completed_by ?? task.assignee;
  const waiting = task.waiting_on.length > 0 && `waits for ${plural(task.waiting_on.length, "task")}`;
  const state = ["blocked", "cancelled"].includes(task.status) && badge(task.status);
  return h(
    "li.card",
    null,
    memoryLink(task.id, task.title, 120),
    meta(badge(task.priority, TONES[task.priority]), state, holder && agent(holder), waiting),
  );
}

function lane([name, belongs], tasks) {
  const cards = tasks.filter(belongs).map(card);
  return h(
    "section",
    { "aria-label": name },
    h("h3", null, name, " ", h("span.muted", null, cards.length)),
    h("ul.cards", null, cards),
  );
}

function titleOf(message) {
  if (message.to === "all") return "To everyone";
  return message.to.startsWith("thread:") ? `#${message.thread}` : [message.sender, message.to].sort().join(" and ");
}

function said(message) {
  const readers = message.receipts.filter((receipt) => receipt.read_at).map((receipt) => receipt.agent);
  const state = readers.length
    ? badge(`read by ${readers.join(", ")}`, "good")
    : badge(message.receipts.length ? "delivered" : "unread", "warn");
  return [meta(agent(message.sender), time(message.sent_at), state), memoryLink(message.id, message.content, 600)];
}

export async function team() {
  const [tasks, messages, leases] = await Promise.all([
    read("task_list", { limit: 200 }),
    read("list_messages", { limit: 100 }),
    read("lease_list"),
  ]);
  const conversations = [...Map.groupBy(messages.items, titleOf)].map(([title, each]) => [
    h("h3", null, title),
    rows(each.toReversed(), said),
  ]);
  const board = h(
    "div.board",
    null,
    Object.entries(LANES).map((each) => lane(each, tasks.items)),
  );
  const lease = (each) => [
    h("code", null, each.path),
    meta(agent(each.holder), each.project, h("span", null, "until ", time(each.expires_at))),
  ];
  return [
    panel(
      "Tasks",
      tasks.items.length ? board : empty("No tasks", "Agents add them with `task_add`."),
      more(tasks.omitted),
    ),
    columns(
      panel(
        "Conversations",
        conversations.length ? conversations : empty("No messages", "Agents write with `send_message`."),
        more(messages.omitted),
      ),
      panel("Leases", rows(leases.items, lease, empty("No file is held")), more(leases.omitted)),
    ),
  ];
}
