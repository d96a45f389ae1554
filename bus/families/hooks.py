"""What a coding agent's hooks tell of its session, and what they are told in return."""

from dataclasses import KW_ONLY
from typing import Annotated, Literal

from mindbus.core.fields import Name, Text, about
from mindbus.core.operations import Operation, Request
from mindbus.core.replies import Reply
from mindbus.families.ingest import FilePath


class Observed(Reply):
    """`context` is for the agent to read, and is empty if there is nothing to say."""

    context: str = ""


class Observe(Request[Observed]):
    """Tell of one step in a coding session, as `mindbus-hook` does, and get the context that bears on it."""

    step: Annotated[
        Literal["start", "prompt", "failed", "ran", "edited"],
        about("The session began or was compacted, the user wrote, a command failed or ended well, or a file changed."),
    ]
    session_id: Annotated[Name, about("The same for all the steps of a session.")]
    _: KW_ONLY
    text: Annotated[Text | None, about("The prompt, the command's output, or the new code.")] = None
    command: Annotated[Text | None, about("The command line.")] = None
    file_path: Annotated[FilePath | None, about("The file that changed.")] = None
    replaced: Annotated[Text | None, about("The code that the new code replaced.")] = None
    is_whole_file: Annotated[bool, about("The new code is all of the file.")] = False


class HookOperations:
    observe = Operation(Observe, "write")
