def encode(number):
    number = min(number, 675)
    return chr(65 + number // 26) + chr(65 + number % 26)


def decode(code):
    return 9999 if code == "ZZ" else (ord(code[0]) - 65) * 26 + ord(code[1]) - 65
