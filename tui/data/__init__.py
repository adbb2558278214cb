"""What the timeline asks of the store. Nothing here draws."""
