"""Rules: each turns a check's JSON into a function that decides a text, with evidence."""
