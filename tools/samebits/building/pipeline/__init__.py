"""The stages in order, for each of the two routes to a wheel."""
