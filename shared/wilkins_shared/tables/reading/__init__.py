"""Grid → Reading → Table. `propose` infers a reading, and `apply` follows it."""
