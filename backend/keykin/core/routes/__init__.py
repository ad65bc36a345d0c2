"""The frame of the API and of the pages."""
