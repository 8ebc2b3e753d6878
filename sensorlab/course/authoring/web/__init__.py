"""The web edition, which ``sensorlab site`` builds. docs/web.md says how its parts fit."""
