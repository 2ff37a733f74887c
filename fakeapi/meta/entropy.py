"""The seeded source of names and UIDs. Keys and tokens never come from here."""

import random

NAME_ALPHABET = "bcdfghjklmnpqrstvwxz2456789"  # no vowels, so that no word forms
_VARIANTS = dict(zip("0123456789abcdef", "89ab" * 4, strict=True))


class Entropy(random.Random):
    def suffix(self, length: int = 5) -> str:
        return "".join(self.choices(NAME_ALPHABET, k=length))

    def name(self, prefix: str) -> str:
        """What `generateName` makes of a prefix."""
        return prefix[:58] + self.suffix()

    def uid(self) -> str:
        digits = self.getrandbits(128).to_bytes(16).hex()
        return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-{_VARIANTS[digits[16]]}{digits[17:20]}-{digits[20:]}"
