// Editing a memory's text, without losing the owner's words or an agent's.

import { call } from "../api.js";
import { action, actions, done } from "../controls.js";
import { agent, h, memoryLink } from "../pieces.js";
import { useLayoutEffect, useRef, useState } from "../vendor/preact/hooks.js";

/** By memory: an unsaved `text`, and the text and replacement that it `began` from. They outlast a change of view. */
export const drafts = new Map();

const warning = (...parts) => h("p.lapse", null, ...parts);

/** It saves only over what the owner has seen: the text that it began from, or a later one that it has shown. */
export function Editor({ id, version, found, close }) {
  const replacedBy = found?.superseded_by ?? null;
  const [draft, setDraft] = useState(
    drafts.get(id) ?? { text: version.content, began: { text: version.content, replacedBy } },
  );
  const editor = useRef();
  useLayoutEffect(() => editor.current.focus(), []);
  const isChanged = version.content !== draft.began.text;
  const isReplaced = replacedBy && replacedBy !== draft.began.replacedBy;
  function leave() {
    drafts.delete(id);
    close();
  }
  async function save() {
    if (!found) await call("restore_memory", { memory_id: id });
    else if (((await call("get_memory", { memory_id: id })).superseded_by ?? null) !== replacedBy)
      throw new Error("A later note has just replaced this one, so nothing was saved.");
    done("Saved.", await call("update_memory", { memory_id: id, content: draft.text, if_text_is: version.content }));
    leave();
  }
  const onInput = ({ currentTarget }) => setDraft(drafts.set(id, { ...draft, text: currentTarget.value }).get(id));
  // Another label makes another button, so a press that began on Save cannot end on one of these.
  const insisting = !found ? "Restore it with mine" : isChanged ? "Replace it with mine" : isReplaced && "Save anyway";
  return [
    h("textarea", { ref: editor, rows: 8, "aria-label": "Text", value: draft.text, onInput }),
    insisting &&
      h(
        "div",
        { role: "alert" },
        !found && warning("This was deleted while you were editing."),
        isReplaced && [
          warning("This was replaced while you were editing, and recall no longer gives it."),
          memoryLink(replacedBy, "See the later memory"),
        ],
        isChanged && [
          warning(agent(version.agent_id), " changed this while you were editing. It now reads:"),
          h("p.quoted", null, version.content),
        ],
      ),
    actions(
      h("button", { type: "button", onClick: leave }, "Cancel"),
      action(insisting || "Save", save, { class: insisting ? "danger" : "primary" }),
    ),
  ];
}

addEventListener("beforeunload", (event) => drafts.size > 0 && event.preventDefault());
