"""Running Keykin: serve, backup, erase, doctor, the extension's package and the demo."""
