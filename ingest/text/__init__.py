"""Readers for text: journalctl's short modes, syslog, dmesg, programs' own logs, and pastes of any of them."""
