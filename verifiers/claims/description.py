"""What the author of a pull request or a commit says, without what a template or a tool put there."""

import re

from markdown_it import MarkdownIt

BLOCKS = MarkdownIt("commonmark").disable(["inline", "reference"])
OPEN_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
CODE_OR_COMMENT = re.compile(r"`[^`]*`|(<!--(?:(?!<!--).)*?-->)", re.DOTALL)
UNTICKED = re.compile(r"\[ ?\]\s")
TRAILER = re.compile(r"(?im)^(?:[\w-]{1,30}-by: [^<\n]*<\S+@\S+>|change-id: \w+) *$")


def own_words(text: str) -> str:
    """No reader sees an HTML comment, and an unticked box asserts nothing."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    lines, tokens = [f"{line}\n" for line in text.split("\n")], BLOCKS.parse(text)
    for at, token in enumerate(tokens):
        if token.type in ("inline", "html_block") and token.map:
            start, end = token.map
            block = "".join(lines[start:end])
            if token.type == "html_block":
                block = OPEN_COMMENT.sub("", block)
            elif tokens[at - 2].type == "list_item_open" and UNTICKED.match(token.content):
                block = ""
            else:
                block = TRAILER.sub(
                    "", CODE_OR_COMMENT.sub(lambda found: "" if found[1] else found[0], block)
                )
            lines[start:end] = [block, *[""] * (end - start - 1)]
    return re.sub(r"\n{3,}", "\n\n", "".join(lines)).strip()
