"""The source route: from a TensorFlow git checkout to the wheel that its own build makes."""
