"""Readers for the forms of a journal that keep its fields: binary files, JSON, export and verbose."""
