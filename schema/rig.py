"""The contents of rig.toml."""

from .base import Settings
from .devices import DeviceSettings
from .displays import DisplaySettings


class RigSettings(Settings):
    """The hardware that sessions run on."""

    display: DisplaySettings = DisplaySettings()
    device: DeviceSettings = DeviceSettings()

    @property
    def uses_mouse(self) -> bool:
        """Whether the mouse stands in for a manipulandum, which needs no calibration."""
        return self.device.driver == "mouse"


def desktop_rig() -> RigSettings:
    """A window and a mouse."""
    return RigSettings(
        display=DisplaySettings(kind="window"), device=DeviceSettings(driver="mouse")
    )
