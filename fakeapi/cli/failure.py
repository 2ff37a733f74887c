"""How a command ends that cannot do its work."""


class Failure(Exception):
    """What the user can mend, told in one line."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status
