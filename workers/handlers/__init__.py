"""A handler for each operation, by family. Importing this package registers them all."""

from mindbus.workers.handlers import agents, history, links, memories, messages, recall, remembering, status, threads

__all__ = ["agents", "history", "links", "memories", "messages", "recall", "remembering", "status", "threads"]
