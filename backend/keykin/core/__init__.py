"""What every subject stands on: settings, errors, the database, the cache, and the frame of routes and commands."""
