"""From stored hits to findings. Each step takes and gives frames of lines; `rules.findings` runs them in order."""
