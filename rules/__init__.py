"""The rule language, its engine and the shipped packs."""
