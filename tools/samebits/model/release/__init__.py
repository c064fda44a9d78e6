"""Which TensorFlow a version names, and its stock wheel."""
