"""Connecting a coding agent: editing its settings without harming what is there."""
