// What the owner can do to the team, from any view: write, add and reassign tasks, and break leases.

import { allAgents, call } from "../api.js";
import { action, ask, done, field, select } from "../controls.js";
import { REVISION, useLoaded } from "../following.js";
import { cut, h, nameOf } from "../pieces.js";
import { isOver } from "./work.js";

const ANYONE = ["none", "Anyone"];
const text = (name, properties) => h("textarea", { name, rows: 4, ...properties });

/** Read afresh, so that a dialog keeps no text that has been erased. */
function Quotation({ id }) {
  const { data, error } = useLoaded(() => call("get_memory", { memory_id: id }), [id], REVISION);
  return h("p.quoted.bounded", { tabindex: 0 }, data?.content ?? (error ? "It is no longer there." : "…"));
}

async function write(to, message) {
  const everyone = to
    ? []
    : (await allAgents()).flatMap((each) => [each, ...each.seats.filter((seat) => !seat.ended_at)]);
  ask({
    title: to ? `${message ? "Answer" : "Message"} ${nameOf(to)}` : "Send a message",
    body: [
      message && h(Quotation, { id: message.id }),
      !to && field("To", select("to", [["all", "Everyone"], ...everyone.map((each) => each.id)], "all")),
      field(message ? "Answer" : "Message", text("content", { required: true, autofocus: true })),
    ],
    verb: "Send",
    submit: async (values) => done("Sent.", await call("send_message", { to, in_reply_to: message?.id, ...values })),
  });
}

export const messageButton = (to) => action(to ? "Message" : "Send a message", () => write(to));
export const answerButton = (message, properties) =>
  action("Answer", () => write(message.seat ?? message.sender, message), properties);

const assignees = async (chosen) =>
  field("For", select("assignee", [ANYONE, ...(await allAgents()).map((each) => each.id)], chosen ?? ANYONE[0]));

async function addTask() {
  const [assignee, projects] = await Promise.all([assignees(), call("list_projects")]);
  async function submit(values) {
    const given = Object.entries(values).filter(
      ([name, value]) => value && !(name === "assignee" && value === ANYONE[0]),
    );
    done("The task is added.", await call("task_add", Object.fromEntries(given)));
  }
  const only = projects.items.length === 1 ? projects.items[0] : "";
  const body = [
    field("Title", h("input", { name: "title", required: true, autofocus: true })),
    field("Description", text("description")),
    h(
      "div.filters",
      null,
      assignee,
      field("Project", select("project", [["", "None"], ...projects.items], only)),
      field("Priority", select("priority", ["low", "medium", "high", "critical"], "medium")),
    ),
  ];
  ask({ title: "Add a task", body, verb: "Add", submit });
}

export const addTaskButton = () => action("Add a task", addTask);

async function reassign(task) {
  async function submit({ assignee }) {
    const [now] = (await call("task_list", { task_ids: [task.id] })).items;
    if (!now || isOver(now)) throw new Error("This task has ended meanwhile.");
    if (now.holder && now.holder !== task.holder) throw new Error(`${now.holder} has claimed it meanwhile.`);
    const changes = { assignee, status: now.holder ? "pending" : undefined };
    done("The task is reassigned.", await call("task_update", { task_id: task.id, ...changes }));
  }
  const body = [
    h(Quotation, { id: task.id }),
    task.holder && h("p", null, `${task.holder} is working on it. It loses its claim, and is told.`),
    await assignees(task.assignee),
  ];
  ask({ title: "Reassign the task", body, verb: "Reassign", submit });
}

export const reassignButton = (task) => action("Reassign", () => reassign(task));

export function breakButton({ holder, path, project }) {
  async function submit() {
    const reply = await call("lease_release", { holder, paths: [path], project });
    done(reply.items.length > 0 && "The lease is broken.", reply);
  }
  const body = h(
    "p",
    null,
    `Others may then edit ${cut(path, 200)}. ${holder} is told, and may still be working there.`,
  );
  return action("Break the lease", () =>
    ask({ title: "Break the lease?", body, verb: "Break", tone: "danger", submit }),
  );
}
