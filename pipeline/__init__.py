"""The one path from sources to a diagnosed store, shared by every front end."""
