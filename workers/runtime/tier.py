"""The worker that ties new notes to the code that they name, off the write path."""

import logging
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path

from mindbus.core.events import Record
from mindbus.core.limits import OWNER
from mindbus.errors import InvalidInput, MindbusError
from mindbus.families.memories import MemoryRepeated, MemoryStored, MemoryUpdated
from mindbus.families.truth import TIED_KINDS, Tie
from mindbus.projections.families import truth
from mindbus.projections.reads import lookup
from mindbus.workers.readers import git
from mindbus.workers.readers.code.drifting import Part
from mindbus.workers.readers.code.mentions import may_name_code, mentions_in
from mindbus.workers.readers.code.tying import Moment, has_a_star, ties_for
from mindbus.workers.rules.deciding import Origin
from mindbus.workers.rules.truth import tie
from mindbus.workers.runtime.call import Call
from mindbus.workers.runtime.callers import Caller
from mindbus.workers.runtime.projects import project_at

# More than this are a load, which no read waits for, and whose files are not kept for it.
MOST_AWAITED = 500
# A search waits for so many. Of more, it ties only its own hits.
FEW = 16
SETTLING_SECONDS = 3

# Each job's memory, and its work.
Waiting = dict[Future[None], tuple[str, Callable[[], None]]]

logger = logging.getLogger(__name__)


class Tier:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "tier")
        self._pending: Waiting = {}

    def observe(self, call: Call, records: Sequence[Record]) -> None:
        for event in (record.event for record in records):
            if isinstance(event, MemoryStored):
                if event.kind in TIED_KINDS and event.repository and (event.files or may_name_code(event.content)):
                    self._later(call, event.id, event.content, event.files or ())
            elif type(event) is MemoryRepeated and len(records) == 1:
                self._later(call, event.id, "", event.files or ())
            elif isinstance(event, MemoryUpdated) and event.content:
                self._later(call, event.id, event.content, ())

    def tie_now(self, call: Call, memory_id: str, files: Sequence[str]) -> list[Tie]:
        moment = _moment(call)
        return _tie(call, moment, call.origin(), memory_id, files) if moment else []

    def settle(self, seconds: float = SETTLING_SECONDS, *, only_few: bool = False) -> None:
        if 0 < len(self._pending) <= (FEW if only_few else MOST_AWAITED):
            wait(list(self._pending), seconds)

    def waiting(self) -> Waiting:
        """What a search may have to put first."""
        return self._pending.copy() if FEW < len(self._pending) <= MOST_AWAITED else {}

    def put_first(self, waiting: Waiting, memory_ids: Collection[str], seconds: float) -> bool:
        """Tie some memories on the caller's thread, as far as there is time. Tells whether any was waiting."""
        deadline = time.monotonic() + seconds
        wanted = {job: work for job, (memory_id, work) in waiting.items() if memory_id in memory_ids}
        for job, work in wanted.items():
            if (left := deadline - time.monotonic()) <= 0 or job.done():
                continue
            if job.cancel():
                work()
            else:
                wait([job], left)
        return bool(wanted)

    def close(self) -> None:
        wait(list(self._pending), SETTLING_SECONDS)
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _later(self, call: Call, memory_id: str, text: str, files: Sequence[str]) -> None:
        if not (moment := _moment(call)):
            return
        if len(self._pending) <= MOST_AWAITED:
            moment.keep(mentions_in(text, files))
        # The server is stopping, and the note is stored.
        with suppress(RuntimeError):
            job = self._thread.submit(work := partial(_tie_quietly, call, moment, call.origin(), memory_id, files))
            self._pending[job] = memory_id, work
            job.add_done_callback(self._pending.pop)


def _moment(call: Call) -> Moment | None:
    if not (tree := call.tree):
        return None
    return Moment(tree.worktree, Path(call.caller.directory or tree.worktree), call.origin().commit, time.time_ns())


def _tie_quietly(call: Call, moment: Moment, origin: Origin, memory_id: str, files: Sequence[str]) -> None:
    try:
        with suppress(MindbusError, git.Unanswered):
            _tie(call.on_behalf_of(Caller(OWNER)), moment, origin, memory_id, files)
    except Exception:
        logger.exception("Tying %s to its code failed", memory_id)


def _tie(call: Call, moment: Moment, origin: Origin, memory_id: str, files: Sequence[str]) -> list[Tie]:
    """A confirmed note also keeps what it was tied to before, wherever that has gone."""
    with call.view() as view:
        row = lookup.find(view, memory_id)
        if not row or row["kind"] not in TIED_KINDS:
            return []
        earlier = truth.ties_of(view, row["key"])
    patterns = [] if files else [Tie(path=each["path"], hash="") for each in earlier if not each["hash"]]
    earlier = [each for each in earlier if each["hash"]]
    ties = ties_for(moment, mentions_in(row["content"], files)) + patterns
    if earlier and not files and call.tree:
        places = filter(
            None,
            (call.tree.followed(each["head"], Part(each["path"], each["symbol"]), each["hash"]) for each in earlier),
        )
        stated = [f"{part.path}::{part.symbol}" if part.symbol else part.path for part in places]
        ties += [each for each in ties_for(moment, mentions_in("", stated)) if each not in ties]
    if ties or earlier or call.tree:
        # A reader's checkout is matched with this one by their project.
        project_at(call, moment.worktree)
        call.commit(tie, memory_id, row["content"], origin, ties, part=f"tie {memory_id}")
    return ties


def require_files(call: Call, files: Sequence[str]) -> None:
    if problem := unknown_among(call, files):
        raise InvalidInput(problem)


def unknown_among(call: Call, files: Sequence[str]) -> str | None:
    """What is wrong with the code that a caller says a note is about."""
    if not files:
        return None
    if not (moment := _moment(call)):
        return "`files` ties a memory to nothing outside a git repository. Call from within the one that has them."
    with suppress(git.Unanswered):
        for stated in files:
            for written, symbol in () if has_a_star(stated) else mentions_in("", [stated]).paths:
                if not (path := moment.file_named(written)):
                    return f"This repository has no file {written!r:.200} to tie it to. Give a path from its root."
                if symbol and not ((parts := moment.parts(path)) and parts.named(symbol)):
                    return f"No definition of {symbol!r:.100} was found in {path}. Check it, or give the file alone."
    return None
