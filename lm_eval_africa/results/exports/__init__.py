"""The files that leaderboards take. Nothing is uploaded."""
