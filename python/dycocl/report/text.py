"""Users' text, made safe to show."""


def printable(text: str, keep: str = "") -> str:
    """Users' text without the control characters that a terminal would obey."""
    return "".join(letter if letter.isprintable() or letter in keep else "?" for letter in text)
