"""The Textual timeline."""
