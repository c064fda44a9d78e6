"""Says what will not repeat in a model or a wheel, without running either."""
