"""Computer players that see only their own seat's log, deduction charts, and saved games."""
