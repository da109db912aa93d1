"""What the library raises and warns."""


class InputError(ValueError):
    """Data or a setting that cannot be used. The message names it."""


class ModelFileError(ValueError):
    """A file that is not a whole, unaltered model."""


class ConvergenceWarning(UserWarning):
    """Training gave up short of the minimum."""
