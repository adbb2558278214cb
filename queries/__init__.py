"""Named queries and the code that runs SQL for a user."""
