"""What runs: the server and its handlers, the projection loops, jobs and supervision."""
