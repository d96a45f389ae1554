"""The job behind ingest_file. It writes what it read to a file, so that no document's text passes through the queue."""

import json
from dataclasses import asdict
from pathlib import Path

from mindbus.workers.ingest.files import files_under, read_document
from mindbus.workers.jobs.queues import JobContext, job


@job
def read_job(context: JobContext, path: str, name: str | None, encoding: str | None, output: str) -> int:
    """Writes a document on each line of `output`, and gives the number of chunks."""
    paths = files_under(Path(path)) if Path(path).is_dir() else [Path(path)]
    chunks = 0
    with Path(output).open("w", encoding="ascii") as lines:
        for done, each in enumerate(paths):
            context.report("reading", done, len(paths))
            document = read_document(each, name or str(each).encode(errors="replace").decode(), encoding)
            chunks += len(document.chunks)
            print(json.dumps(asdict(document)), file=lines)
    return chunks
