"""Where a text mentions a value. Each module finds one family of kinds."""
