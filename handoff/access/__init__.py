"""Who may do what: accounts, tokens, logins, and the gate that every request passes."""
