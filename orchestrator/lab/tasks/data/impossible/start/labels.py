def encode(number):
    return "".join(chr(65 + number // 26**place % 26) for place in (2, 1, 0))


def decode(code):
    return sum((ord(letter) - 65) * 26**place for place, letter in enumerate(reversed(code)))
