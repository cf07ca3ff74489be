"""Evaluations of the product's own router, check and chains, on whichever model is configured."""
