"""Makes benchmarks/data/errors.jsonl by running small broken projects."""
