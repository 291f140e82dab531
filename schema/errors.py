"""Failures that a user can cure. Each message names the cause and the cure in one or two lines."""


class OccamlabError(Exception):
    """Base of every error that the command line prints without a traceback."""


class SettingsError(OccamlabError):
    """A protocol, a rig file or an option is invalid."""


class InputError(OccamlabError):
    """A table or a data file cannot be used as it is."""


class RecordError(OccamlabError):
    """A study folder or a session file cannot be read or written."""


class RigError(OccamlabError):
    """A display or a device is missing, has failed or has quit."""


class CalibrationError(OccamlabError):
    """A calibration is missing, has failed or belongs to another device."""
