"""The Redis side: the log, and the mail streams that it fans out to."""
