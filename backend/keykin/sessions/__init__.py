"""Publishing sessions: assignment to a method, rounds, events, publishing and replay."""
