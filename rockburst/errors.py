"""The kinds of trouble that are not bugs."""


class UserError(Exception):
    """Something the user can put right. Commands print it without a traceback."""


class Inapplicable(Exception):
    """A recipe cannot apply to these cases. A sweep skips the point and gives the reason."""


class MissingLibrary(Inapplicable):
    """A recipe needs a library that this machine lacks. That says nothing against the recipe."""
