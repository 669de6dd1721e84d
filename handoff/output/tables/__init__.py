"""The tables that pages, commands and routes share, each built from a query's answer."""
