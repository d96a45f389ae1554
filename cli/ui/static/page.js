// The state of the page around the views.

const NOTICE_MILLISECONDS = { info: 6000, bad: 20_000 };

/** `head` is the log's last position, and `lost` the error by which the server was lost, at `lostAt`. */
export const page = { head: 0, lost: null, lostAt: null, notice: null, dialog: null };

export function show(changes) {
  Object.assign(page, changes);
  dispatchEvent(new Event("redraw"));
}

export function notify(text, tone = "info") {
  const notice = { text, tone };
  show({ notice });
  setTimeout(() => page.notice === notice && show({ notice: null }), NOTICE_MILLISECONDS[tone]);
}
