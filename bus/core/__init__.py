"""What every family is built from: fields, operations, replies and events."""
