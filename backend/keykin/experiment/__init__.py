"""Assignment to methods, and the measures that compare them."""
