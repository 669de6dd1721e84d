"""Word lists, in lower case and without accents."""


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


def numbered(*rows: str, first: int = 1) -> dict[str, int]:
    """Each word of each row with its place there. A slash parts the spellings of one."""
    return {
        word: place
        for row in rows
        for place, spellings in enumerate(row.split(), first)
        for word in spellings.split("/")
    }


def grouped(groups: str) -> dict[str, str]:
    """Each word with the first of its group. Commas part the groups."""
    return {word: group.split()[0] for group in groups.split(",") for word in group.split()}
