"""Each family's tables, folds and reads. Importing this package registers them all."""

from mindbus.projections.families import agents, history, links, memories, messages, strength, threads, traits

__all__ = ["agents", "history", "links", "memories", "messages", "strength", "threads", "traits"]
