"""Says what broke, what came first, who was hit and what to do, from a systemd journal."""
