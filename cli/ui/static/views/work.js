// How tasks, messages and errors read, wherever they appear.

import { route } from "../address.js";
import { agent, badge, chosenLink, cut, h, listed, memoryLink, meta, nameOf, phrase, plural, time } from "../pieces.js";

const URGENT = { critical: "urgent", high: "warn" };

export const isOver = (task) => ["completed", "cancelled"].includes(task.status);

export const lapseOf = ({ holder, at, reason, taken_by }) =>
  phrase(
    "The claim of ",
    agent(holder),
    reason === "expired" ? " ran out, " : " ended with its window, ",
    time(at),
    taken_by ? [". ", agent(taken_by), " took it over."] : ".",
  );

export const taskSummary = (task) => [memoryLink(task.id, task.title, 160), taskFacts(task)];

export function taskFacts(task) {
  const waiting = task.waiting_on.length > 0 && `waits for ${plural(task.waiting_on.length, "task")}`;
  const who = task.holder ?? task.completed_by;
  return [
    meta(
      task.status === "completed" && badge("completed", "good"),
      ["blocked", "cancelled"].includes(task.status) && badge(task.status, "warn"),
      !isOver(task) && badge(task.priority, URGENT[task.priority]),
      who ? agent(who) : task.assignee && phrase("for ", agent(task.assignee)),
      task.project,
      waiting,
      isOver(task) && time(task.updated_at),
    ),
    task.lapses.length > 0 && h("p.lapse", null, lapseOf(task.lapses.at(-1))),
  ];
}

const recipientOf = (message) =>
  message.to === "all"
    ? "everyone"
    : message.to.startsWith("thread:")
      ? `#${message.thread}`
      : (message.to_seat ?? message.to);

export const messageSummary = (message) => messageFacts(message, memoryLink(message.id, message.content, 600));

export function messageFacts(message, text) {
  const readers = message.receipts.filter((receipt) => receipt.read_at).map((receipt) => nameOf(receipt.agent));
  const state = readers.length
    ? badge(readers.length > 3 ? `read by ${readers.length} agents` : `read by ${listed(readers)}`, "good")
    : badge(message.receipts.length ? "delivered, not read" : "unread", "warn");
  const aside = (verb, brief) =>
    h("p.quoted.aside", { key: brief.id }, verb, agent(brief.agent_id), ": ", memoryLink(brief.id, brief.content, 200));
  return [
    meta(
      phrase(agent(message.seat ?? message.sender), " to ", nameOf(recipientOf(message))),
      time(message.sent_at),
      state,
      message.awaits_reply && !message.answers.length && badge("no answer yet", "warn"),
    ),
    message.question && aside("In answer to ", message.question),
    text,
    message.answers.map((answer) => aside("Answered by ", answer)),
  ];
}

export const errorTitle = (error) => [error.error_type, error.message].filter(Boolean).join(": ");
export const errorState = (error) => badge(error.status, error.status === "open" ? "bad" : "good");
export const errorLink = (error, isChosen, values) =>
  chosenLink(route("errors", { ...values, id: error.id }), isChosen, cut(errorTitle(error), 160));

export function errorSummary(error, isChosen, values) {
  const where = error.places.length > 1 ? ` in ${error.places.length} projects` : "";
  return [
    errorLink(error, isChosen, values),
    meta(errorState(error), plural(error.occurrences, "time") + where, !where && error.project, time(error.last_seen)),
  ];
}
