"""One seeded workload through the product, a peer and a bare script. Run `make bench`."""
