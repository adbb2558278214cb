"""Sources to entries to events."""
