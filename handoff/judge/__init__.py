"""The models that grade what no rule can: the judge, and a local entailment model."""
