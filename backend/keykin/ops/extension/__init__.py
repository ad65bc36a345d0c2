"""The extension as a package, and as a script tag."""
