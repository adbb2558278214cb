"""Text, JSON, Markdown and HTML; redaction."""
