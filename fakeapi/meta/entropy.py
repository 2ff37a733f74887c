"""The seeded source of names and UIDs. Keys and tokens never come from here."""

import random

NAME_ALPHABET = "bcdfghjklmnpqrstvwxz2456789"  # no vowels, so that no word forms


class Entropy(random.Random):
    def suffix(self, length: int = 5) -> str:
        return "".join(self.choices(NAME_ALPHABET, k=length))

    def name(self, prefix: str) -> str:
        """What `generateName` makes of a prefix."""
        return prefix[:58] + self.suffix()

    def uid(self) -> str:
        digits = f"{self.getrandbits(128):032x}"
        variant = "89ab"[int(digits[16], 16) % 4]
        return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-{variant}{digits[17:20]}-{digits[20:]}"
