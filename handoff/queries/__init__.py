"""Everything that pages, the API and commands read. They all call these functions."""
