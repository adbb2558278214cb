"""Findings to incidents; recurrence; patterns; before and after."""
