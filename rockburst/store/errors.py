"""The two reasons why a stored model is not loaded."""

from rockburst.errors import UserError


class ModelError(UserError):
    """A model cannot be loaded. `cause` says why, in a clause such as "its files are gone"."""

    advice = ""

    def __init__(self, cause: str, name: str = "This model") -> None:
        super().__init__(cause, name)
        self.cause, self.name = cause, name

    def __str__(self) -> str:
        return f"{self.name} cannot be loaded: {self.cause}. {self.advice}".strip()


class DamagedModel(ModelError):
    """The model would not work on any machine."""

    advice = "Restore its files from a backup, or repeat its sweep."


class UnsuitableMachine(ModelError):
    """This machine lacks something that the model needs. The model itself may be sound."""
