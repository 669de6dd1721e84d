"""The offline report: sections of the pages, put together for the command and the route."""
