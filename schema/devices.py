"""The `[device]` table of rig.toml."""

from pydantic import Field

from .base import Settings


class DeviceSettings(Settings):
    """What the participant moves."""

    driver: str = Field(
        default="text-line", description='"text-line", "haply", "polhemus", or "mouse" for none'
    )
    port: str = Field(default="COM3", description='Serial port, such as "COM3" or "/dev/ttyACM0"')
