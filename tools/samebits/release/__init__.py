"""Which TensorFlow a version names, and its official wheel."""
