"""The GPU kit: what the simulator saw TensorFlow launch, to be replayed on hardware."""
