class BadQuery(ValueError):
    """A request that cannot be answered as asked: 400 from the server, status 2 from a command."""
