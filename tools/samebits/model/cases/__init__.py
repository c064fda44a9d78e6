"""What each patch declares as evidence: calls and programs, with their oracles."""
